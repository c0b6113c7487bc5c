# shellcheck shell=bash disable=SC2034,SC2154
# Finds the compiler flags that bundles declare. The build writes those of the installation to
# declared.table, and Java is started only for a chip or triple that is not in there. It needs
# flags.sh, and commands.sh for run_java.

built_table=$(<"$toolchain/declared.table")
declared_table=$built_table
declared_is_complete=
declare -gA declared

# Adds what this user's plugins declare, once.
complete_declarations() {
  [[ -z $declared_is_complete ]] || return 0
  declared_is_complete=1
  [[ -n ${GANTRY_BUNDLES:-}${GANTRY_DEPLOY:-} || -d ${XDG_DATA_HOME:-${HOME:-}/.local/share}/gantry/plugins ||
    $gantry_home/bundles -nt $toolchain/declared.table ]] || return 0
  declared_table=$(run_java CompilerFlagsCommand </dev/null) || exit 1
}

# search_table KEY NAME: fills `declared` from the line whose chips or triples match, if there is one.
search_table() {
  local keys=(bundle chips triples kernel kernel.link openmp.clang openmp.flang openmp.link kernel.portable)
  local fields patterns pattern index column=1
  [[ $1 == chips ]] || column=2
  declared=()
  while IFS=$'\x1f' read -ra fields; do
    read -ra patterns <<<"${fields[column]:-}"
    for pattern in "${patterns[@]}"; do
      # shellcheck disable=SC2053 # It is a pattern.
      [[ $2 == $pattern && ${declared[bundle]:-} != "${fields[0]}" ]] || continue
      ((${#declared[@]} == 0)) || fail "both ${declared[bundle]} and ${fields[0]} declare flags for $2; remove one"
      for index in "${!keys[@]}"; do declared[${keys[index]}]=${fields[index]:-}; done
    done
  done <<<"$declared_table"
  ((${#declared[@]}))
}

# find_declared KEY NAME: likewise, in all bundles. The installation's own come first.
find_declared() {
  declared_table=$built_table search_table "$@" || { complete_declarations && search_table "$@"; }
}

# Prints the chips for which plain kernels can be compiled.
kernel_chips() {
  local chips kernel all=''
  while IFS=$'\x1f' read -r _ chips _ kernel _; do
    [[ -z $kernel ]] || all+=${all:+, }${chips// /, }
  done <<<"$declared_table"
  echo "$all"
}

# add_declared KEY CHIP ARRAY: appends the words of `declared`, with their placeholders filled in.
# The caller's `cuda` may name the toolkit.
add_declared() {
  local -n destination=$3
  local words word filled name
  read -ra words <<<"${declared[$1]}"
  for word in "${words[@]}"; do
    filled=
    while [[ $word =~ ^([^{]*)\{([^}]*)\}(.*)$ ]]; do
      filled+=${BASH_REMATCH[1]} name=${BASH_REMATCH[2]} word=${BASH_REMATCH[3]}
      case $name in
        chip) filled+=$2 ;;
        home) filled+=$gantry_home ;;
        cuda)
          [[ -n ${cuda:-} ]] || cuda=$(require_cuda) || exit 1
          filled+=$cuda
          ;;
        *)
          name=${name#env:}
          [[ -n ${!name:-} ]] || fail "${declared[bundle]} needs the variable $name to compile for $2"
          filled+=${!name}
          ;;
      esac
    done
    destination+=("$filled$word")
  done
}

# add_openmp_flags FAMILY CHIP: takes the flags of `declared`, unless they have been taken.
add_openmp_flags() {
  [[ $taken != *",${declared[triples]},"* ]] || return 0
  taken+=${declared[triples]},
  add_declared "openmp.$1" "$2" declared_flags
  add_declared openmp.link "$2" declared_link_flags
}

# choose_declared_flags FAMILY ARG...: sets declared_flags and declared_link_flags for the chips and
# triples that the ARGs name. The compiler does not know a chip that has such flags, so then its
# triple is named instead: replaces_chip is set, and declared_arguments has the ARGs without it.
choose_declared_flags() {
  local family=$1 argument names name kept taken=, named_triples=() chip_triples=() other_chip=''
  declared_flags=() declared_link_flags=() declared_arguments=() replaces_chip=
  for argument in "${@:2}"; do
    case $argument in
      -fopenmp-targets=* | --offload-targets=*)
        IFS=, read -ra names <<<"${argument#*=}"
        named_triples+=("${names[@]}")
        ;;
      --offload-arch=?*)
        IFS=, read -ra names <<<"${argument#*=}"
        kept=
        for name in "${names[@]}"; do
          if find_declared chips "$name" && [[ -n ${declared[openmp.$family]} ]]; then
            [[ $taken != *",${declared[triples]},"* ]] || fail "${declared[bundle]} compiles for one chip at a time"
            add_openmp_flags "$family" "$name"
            replaces_chip=$name chip_triples+=("${declared[triples]%% *}")
          else
            kept+=${kept:+,}$name other_chip=$name
          fi
        done
        argument=${kept:+--offload-arch=$kept}
        # It would otherwise apply to the next option.
        [[ -n $kept || ${declared_arguments[*]: -1} != -Xopenmp-target* ]] || unset 'declared_arguments[-1]'
        [[ -n $kept ]] || continue
        ;;
    esac
    declared_arguments+=("$argument")
  done
  [[ -z $replaces_chip || -z $other_chip ]] || ((${#named_triples[@]})) ||
    fail "to build for $replaces_chip and $other_chip at once, name the triple of $other_chip with -fopenmp-targets= and its chip after -Xopenmp-target="
  for name in "${named_triples[@]}"; do
    ! find_declared triples "$name" || add_openmp_flags "$family" "${declared[chips]%% *}"
  done
  for name in "${chip_triples[@]}"; do
    [[ " ${named_triples[*]} " == *" $name "* ]] || declared_flags+=("-fopenmp-targets=$name")
  done
}
