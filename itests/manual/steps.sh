# shellcheck shell=bash disable=SC2034 # The rules use the variables.
# What the rules may call. It is read by the reader's shell, whose $0 is this folder.
files=$0/files
root=${0%/itests/manual}
gantry_home=$(echo "$HOME"/gantry-*/)
java_options=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
jars="${gantry_home}framework/*:${gantry_home}bundles/*"

check_status() {
  local status=$?
  ((status == 0)) || exit "$status"
}

# Starts a program that has used its devices and waits, with the process id $running.
start_program() {
  coproc gantry run ./app wait
  running=$COPROC_PID
  read -r _ <&"${COPROC[0]}"
}

end_program() {
  local output
  exec {output}<&"${COPROC[0]}"
  echo >&"${COPROC[1]}" && cat <&"$output" && wait "$running"
}

# shows BLOCK COMMAND...: the command fails and says what the block does, but for addresses and line breaks.
shows() {
  local wanted said
  ! "${@:2}" >said 2>&1 || return
  wanted=$(tr -s ' \n' ' ' <"$1" | sed -E 's/0x[0-9a-f]+/0x/g')
  said=$(tr -s ' \n' ' ' <said | sed -E 's/0x[0-9a-f]+/0x/g')
  [[ $said == *"${wanted% }"* ]] || { cat said && false; }
}

# excerpt_of BLOCK FILE: each line of the block but "..." stands in the file.
excerpt_of() { ! sed 's/^ *//' "$1" | grep -vxF ... | grep -vxFf <(sed 's/^ *//' "$2"); }

# build_bundle BLOCK: makes bundle.jar of a class, with the handler example's pom.xml.
build_bundle() {
  local name
  name=$(sed -n 's/^public final class \(\w*\).*/\1/p' "$1")
  mkdir -p bundle/src/main/java/own &&
    printf '%s\n' 'package own;' 'import dev.gantry.spi.'{rpc,tool}'.*;' \
      'import org.osgi.service.component.annotations.*;' "$(<"$1")" >"bundle/src/main/java/own/$name.java" &&
    (cd bundle && cp ../launcher/examples/handler/pom.xml . && mvn -q package && cp target/*.jar ../bundle.jar)
}

# Enters a checkout that has never been built, with a Maven repository that lacks Gantry.
fresh_checkout() {
  mkdir ../checkout &&
    tar -C "$root" -c --exclude=target --exclude=.git . | tar -C ../checkout -x &&
    cp -as "${MAVEN_OPTS#*=}" ../repository && rm -r ../repository/dev/gantry &&
    cd ../checkout && MAVEN_OPTS=-Dmaven.repo.local=${PWD%/*}/repository
}
