# shellcheck shell=bash disable=SC2154
# `gantry cc`, `c++` and `fc`. The flags for OpenMP come from toolchain/flags.sh.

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

# compile FAMILY DRIVER ARG...
compile() {
  local driver=$2 plan compile_flags link_flags mpi_flags=() mpi_script='' links='' status=0
  choose_flags "$@" || exit 1
  ! plans '^"[^"]*" .*"(--eh-frame-hdr|--linker-path=[^"]*)"' || links=1
  ! plans '^"' || add_mpi_flags
  [[ $plan != *-coverage-data-file=* ]] || add_gcov_flags "${@:3}"
  [[ -n $links ]] || link_flags=()
  "$driver" "${compile_flags[@]}" "${@:3}" "${mpi_flags[@]}" "${link_flags[@]}" || status=$?
  [[ -z $mpi_script ]] || rm -f "$mpi_script"
  return "$status"
}

compile_kernel() {
  local driver=$1 argument chip='' rest=() flags=() cuda='' library='' stops_early='' link_flags=()
  shift
  for argument; do
    case $argument in
      --kernel) ;;
      --offload-arch=*) chip+=${chip:+,}${argument#*=} ;;
      -c | -S | -E | -M | -MM | -fsyntax-only) stops_early=1 && rest+=("$argument") ;;
      --cuda-path=*) cuda=${argument#*=} ;;
      *) rest+=("$argument") ;;
    esac
  done
  local for_gpu=(-nogpulib -nostdlib -ffreestanding -flto)
  case $chip in
    "") flags=(-shared -fPIC) library=$gantry_home/lib/libgantry-rpc.a ;;
    *,*) fail "an image of plain kernels is for one chip, not for $chip" ;;
    sm_*)
      [[ -n $cuda ]] || cuda=$(require_cuda) || exit 1
      flags=("--target=$nvidia_triple" "-march=$chip" "${for_gpu[@]}" -Wno-unknown-cuda-version "--cuda-path=$cuda")
      library=$gantry_home/lib/$nvidia_triple/libompdevice.a
      ;;
    gfx*) flags=("--target=$amd_triple" "-mcpu=$chip" "${for_gpu[@]}") library=$gantry_home/lib/$amd_triple/libompdevice.a ;;
    # Only this triple has generic pointers, and only as CUDA does a kernel take global ones.
    # Shuffles and ballots need version 1.3.
    spirv64) flags=(--target=spirv64v1.3-intel -nogpulib -ffreestanding -Xclang -fcuda-is-device -U__CUDA_ARCH__ -c) ;;
    *) fail "--kernel knows chips such as sm_90, gfx942 and spirv64, and not $chip" ;;
  esac
  [[ -z $library || -n $stops_early ]] || link_flags=(-Xlinker "$library")
  "$driver" -O2 -fvisibility=protected "${flags[@]}" "-I$gantry_home/include" "${rest[@]}" "${link_flags[@]}"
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
    [[ $argument != --kernel ]] || { compile_kernel "$1" "${expanded[@]}"; return; }
  done
  compile clang "$@"
}

command_cc() { compile_c clang-22 "$@"; }

command_c++() { compile_c clang++-22 "$@"; }

command_fc() {
  require_compiler flang
  compile flang flang-22 "$@"
}
