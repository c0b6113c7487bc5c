# shellcheck shell=bash disable=SC2154
# `gantry plugin`, and the option --bundle.

# A file of that name comes first.
is_coordinates() { [[ ! -e $1 && $1 =~ ^(mvn:[^/]+/[^/]+/.+|[^/:]+:[^/:]+:[^/]+)$ ]]; }

add_bundle() {
  local gantry_jars
  if is_coordinates "$1"; then
    gantry_jars=$(run_java MavenSets "$1" </dev/null) || exit
  else
    [[ -f $1 || -d $1 ]] || misuse "--bundle needs a jar, a folder, a .kar or GROUP:ARTIFACT:VERSION${1:+, and there is no $1}"
    gantry_jars=$(readlink -f -- "$1")
    [[ $gantry_jars != *:* ]] || misuse "--bundle needs a path with no ':' in it"
  fi
  export GANTRY_BUNDLES=${GANTRY_BUNDLES:+$GANTRY_BUNDLES:}$gantry_jars
}

command_plugin() {
  [[ ${1:-} != pack ]] || plugin_pack "${@:2}"
  local pid='' json='' words=() index
  while (($#)); do
    case $1 in
      --pid)
        [[ ${2:-} =~ ^[1-9][0-9]{0,8}$ ]] || misuse "--pid needs a process id"
        pid=$2
        shift
        ;;
      --json) json=$1 ;;
      --*) misuse "plugin has no option $1" ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  case ${words[0]:-}:${words[1]+more}$json in
    list: | remove:more) ;;
    list:--json) words+=(--json) ;;
    install:more | update:more)
      for ((index = 1; index < ${#words[@]}; index++)); do
        is_coordinates "${words[index]}" || words[index]=$(readlink -m -- "${words[index]}")
      done
      ;;
    *) misuse "plugin takes list [--json], install SET..., update SET..., remove NAME... or pack LIBRARY" ;;
  esac
  run_java PluginCommand "$pid" "${words[@]}"
}
