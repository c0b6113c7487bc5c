# shellcheck shell=bash
# `gantry plugin pack`. The script that sources this defines misuse and run_java.

# plugin_pack LIBRARY... [-o JAR] [--name NAME] [--version VERSION]
plugin_pack() {
  local jar='' name='' version=1.0.0 libraries=()
  while (($#)); do
    case $1 in
      --) libraries+=("${@:2}") && break ;;
      -o | --name | --version)
        [[ -n ${2:-} ]] || misuse "$1 needs a value"
        case $1 in
          -o) jar=$2 ;;
          --name) name=$2 ;;
          --version) version=$2 ;;
        esac
        shift
        ;;
      -*) misuse "plugin pack has no option $1" ;;
      *) libraries+=("$1") ;;
    esac
    shift
  done
  ((${#libraries[@]})) || misuse "plugin pack needs a tool's library"
  run_java PackCommand "$jar" "$name" "$version" "${libraries[@]}"
}
