# shellcheck shell=bash disable=SC2154
# Chooses the JDK and the start-up cache. Where both are in place it starts no process.

# is_made_for JDK FOLDER: a cache may be used only if its jars have the times that they had.
is_made_for() {
  local inputs=("$gantry_home"/framework/*.jar "$gantry_home"/bundles/*.jar "$1/lib/modules") noted=("$2"/inputs/*) input
  ((${#inputs[@]} == ${#noted[@]})) || return 1
  for input in "${inputs[@]}"; do
    [[ ! $input -nt $2/inputs/${input##*/} && ! $input -ot $2/inputs/${input##*/} ]] || return 1
  done
}

# user_cache_folder JDK: sets gantry_result, within the limit on a name's length.
user_cache_folder() {
  local name=$gantry_home+$1
  ((${#name} <= 60)) || name=${name: -60}
  gantry_result=${XDG_CACHE_HOME:-${HOME:-}/.cache}/gantry/startup/${name//[^A-Za-z0-9.+-]/_}
}

# Exports what the C library cannot find by itself. This run does not wait for a cache that is missing.
choose_jdk_and_cache() {
  local gantry_name
  for gantry_name in GANTRY_JAVA_HOME GANTRY_AOT_CACHE; do
    # shellcheck disable=SC2229 # The variable with that name loses the spaces around it.
    [[ -z ${!gantry_name:-} ]] || read -r "$gantry_name" <<<"${!gantry_name}"
  done
  local gantry_jdk=${GANTRY_JAVA_HOME:-$gantry_home/jdk}
  if [[ -z ${GANTRY_JAVA_HOME:-} && ! -e $gantry_jdk/release ]]; then
    load_prerequisites
    gantry_jdk=$(find_jdk) || return 0
    export GANTRY_JAVA_HOME=$gantry_jdk
  fi
  [[ -z ${GANTRY_AOT_CACHE:-} && -f $gantry_jdk/lib/modules && -x $gantry_home/libexec/training ]] || return 0
  ! is_made_for "$gantry_jdk" "$gantry_home/lib/startup" || return 0
  user_cache_folder "$gantry_jdk"
  [[ -d $gantry_result ]] || (umask 077 && mkdir -p "$gantry_result") 2>/dev/null
  [[ -O $gantry_result ]] || return 0
  export GANTRY_AOT_CACHE=$gantry_result/gantry.aot
  is_made_for "$gantry_jdk" "$gantry_result" ||
    setsid -f nice "$gantry_home/libexec/make-startup-cache" "$gantry_home" "$gantry_jdk" "$gantry_result" </dev/null >/dev/null 2>&1
}
