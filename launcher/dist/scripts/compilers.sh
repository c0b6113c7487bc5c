# shellcheck shell=bash disable=SC2154
# `gantry cc`, `c++` and `fc`. The flags for OpenMP come from toolchain/flags.sh, and those that
# bundles declare from toolchain/declared.sh.

# Adds the folders and libraries that MPI's own compiler would. A program that uses none gets none.
add_mpi_flags() {
  local variable=MPICC wrapper=mpicc words word libraries=()
  [[ $driver != clang++* ]] || variable=MPICXX wrapper=mpicxx
  [[ $driver != flang* ]] || variable=MPIFC wrapper=mpifort
  if ! words=$("${!variable:-$wrapper}" -show 2>/dev/null); then
    [[ -z ${!variable:-} ]] || fail "$variable is '${!variable}', which does not answer to -show as MPI's compilers do"
    return 0
  fi
  read -ra words <<<"$words"
  for word in "${words[@]}"; do
    case $word in
      -I*) if [[ $driver == flang* ]]; then mpi_flags+=("$word"); else mpi_flags+=(-idirafter "${word#-I}"); fi ;;
      -L* | -Wl,-rpath* | -Wl,/*) link_flags+=("$word") ;;
      -l*) libraries+=("$word") ;;
    esac
  done
  [[ -n $links ]] && ((${#libraries[@]})) || return 0
  # In a script, or clang would make the host device's image depend on them all.
  mpi_script=$(mktemp) || exit 1
  echo "INPUT(AS_NEEDED(${libraries[*]}))" >"$mpi_script"
  link_flags+=(-Xlinker "$mpi_script")
}

# add_gcov_flags ARG...: gives the host device's code files of its own. One option cannot name those of several sources.
add_gcov_flags() {
  local passes triple file
  passes=$("$driver" "${compile_flags[@]}" "$@" -### 2>&1 | grep '"-cc1" "-triple" "x86_64.*"-fopenmp-is-target-device"') || return 0
  if [[ $passes == *$'\n'* ]]; then
    echo "gantry: warning: gcov counts what the host device runs only in sources that are compiled one at a time" >&2
  elif [[ $passes =~ \"-triple\"\ \"([^\"]*)\".*\"-coverage-data-file=([^\"]*)\.gcda\" ]]; then
    triple=${BASH_REMATCH[1]} file=${BASH_REMATCH[2]//\\/}.device
    compile_flags+=("-Xopenmp-target=$triple" "-Xclang=-coverage-notes-file=$file.gcno")
    compile_flags+=("-Xopenmp-target=$triple" "-Xclang=-coverage-data-file=$file.gcda")
  fi
}

# run_checked FAMILY DRIVER ARG...: has check/pass stand in for each of the driver's passes.
run_checked() {
  [[ $plan != *"$nvidia_triple"* && $plan != *"$amd_triple"* && $plan != *spirv* ]] ||
    fail "--check builds for the host device alone; leave out the options that name a GPU"
  if [[ $1 == flang ]]; then
    "$2" "--config=$toolchain/check/flang.cfg" "${@:3}"
    return
  fi
  # clang runs its passes by its own name, and finds its files from there unless it is told.
  local real mode=gcc
  real=$(readlink -f "$(type -P "$2")")
  [[ $2 != clang++* ]] || mode=g++
  (exec -a "$toolchain/check/pass" "$real" "--driver-mode=$mode" -no-canonical-prefixes --start-no-unused-arguments \
    -fno-integrated-cc1 -fno-discard-value-names -ccc-install-dir "${real%/*}" -resource-dir "$("$2" -print-resource-dir)" \
    -g --end-no-unused-arguments "${@:3}")
}

# compile FAMILY DRIVER ARG...: `expanded` has the ARGs without response files.
compile() {
  local driver=$2 plan compile_flags link_flags mpi_flags=() mpi_script='' links='' status=0 runner=() argument kept=()
  for argument in "${expanded[@]}"; do
    if [[ $argument == --check ]]; then runner=(run_checked "$1"); else kept+=("$argument"); fi
  done
  ((${#runner[@]} == 0)) || { expanded=("${kept[@]}") && set -- "$1" "$2" "${kept[@]}"; }
  choose_declared_flags "$1" "${expanded[@]}"
  [[ -z $replaces_chip ]] || set -- "$1" "$2" "${declared_arguments[@]}"
  set -- "$1" "$2" "${declared_flags[@]}" "${@:3}"
  choose_flags "$@" || exit 1
  link_flags+=("${declared_link_flags[@]}")
  ! plans '^"[^"]*" .*"(--eh-frame-hdr|--linker-path=[^"]*)"' || links=1
  ! plans '^"' || add_mpi_flags
  [[ $plan != *-coverage-data-file=* ]] || add_gcov_flags "${@:3}"
  [[ -n $links ]] || link_flags=()
  "${runner[@]}" "$driver" "${compile_flags[@]}" "${@:3}" "${mpi_flags[@]}" "${link_flags[@]}" || status=$?
  [[ -z $mpi_script ]] || rm -f "$mpi_script"
  return "$status"
}

# require_compiler FAMILY
require_compiler() {
  load_prerequisites
  local packages=("${compiler_packages[@]}")
  [[ $1 == clang ]] || packages+=("${fortran_packages[@]}")
  require_packages "${packages[@]}" || exit 1
  ensure_built
  # shellcheck source=launcher/dist/toolchain/flags.sh
  . "$gantry_home/libexec/toolchain/flags.sh"
  # shellcheck source=launcher/dist/toolchain/declared.sh
  . "$gantry_home/libexec/toolchain/declared.sh"
  # shellcheck source=launcher/dist/toolchain/kernels.sh
  . "$gantry_home/libexec/toolchain/kernels.sh"
}

# Adds arguments to `expanded`, with the words of each response file in place of its name. It leaves
# a cycle of such files for clang to report.
expand_response_files() {
  local argument words
  for argument; do
    if [[ $argument == @* && -f ${argument#@} ]] && ((${#FUNCNAME[@]} < 16)); then
      mapfile -d '' words < <(LC_ALL=C sed '1s/^\xEF\xBB\xBF//; s/\r$//' <"${argument#@}" | xargs -r printf '%s\0')
      expand_response_files "${words[@]}"
    else
      expanded+=("$argument")
    fi
  done
}

# compile_c DRIVER ARG...
compile_c() {
  local argument expanded=()
  require_compiler clang
  expand_response_files "${@:2}" 2>/dev/null
  for argument in "${expanded[@]}"; do
    [[ $argument != --kernel ]] || { compile_kernels "$1" "${expanded[@]}"; return; }
  done
  compile clang "$@"
}

command_cc() { compile_c clang-22 "$@"; }

command_c++() { compile_c clang++-22 "$@"; }

command_fc() {
  local expanded=()
  require_compiler flang
  expand_response_files "$@" 2>/dev/null
  compile flang flang-22 "$@"
}
