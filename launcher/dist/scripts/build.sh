# shellcheck shell=bash
# Builds a checkout on first use, and again whenever a source has changed.

is_built() {
  [[ -f $1/launcher/target/built && -e $1/launcher/target/gantry/jdk/release ]] &&
    [[ -z $(find "$1"/{pom.xml,.config/c.mk,bundles,launcher} \( -name target -o -name test -o -name examples \) -prune -o \
      -type f -newer "$1/launcher/target/built" -print -quit) ]]
}

show_build_progress() {
  local line step='Building (Gantry.*[^ ]) +[0-9][^ ]* +\[([0-9]+/[0-9]+)\]'
  while IFS= read -r line; do
    [[ ! $line =~ $step ]] || echo "gantry: [${BASH_REMATCH[2]}] ${BASH_REMATCH[1]}"
  done
}

# Many processes may find the checkout unbuilt at once; one builds, and the others wait for it.
build_checkout() (
  local root=$1 jdk log=$1/launcher/target/build.log
  { mkdir -p "$root/launcher/target" && exec 9>"$root/launcher/target/build.lock"; } ||
    fail "Gantry has to be built first, and $root is not writable"
  flock -n 9 || { echo "gantry: waiting for another build of $root" && flock 9; }
  is_built "$root" && return
  # shellcheck disable=SC2154 # prerequisites.sh sets it.
  jdk=$(require_jdk) && require_packages "${build_packages[@]}" || exit 1
  echo "gantry: building with $jdk; the first time, Maven also downloads what it needs"
  set -o pipefail
  run_maven "$jdk" "$root" package -pl launcher/dist -am -Dmaven.test.skip 2>&1 9>&- | tee "$log" | show_build_progress && return
  grep -E '^\[ERROR\]|error' "$log" | head -20
  fail "the build failed; all of its output is in $log"
) >&2
