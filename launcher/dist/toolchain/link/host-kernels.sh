# shellcheck shell=bash disable=SC2154
# The part of link/ld for plain kernels on the host device. Each object holds its code twice. This
# leaves the machine code aside, and makes one object in which groups are loops from all the bitcode.

# shellcheck source=launcher/dist/scripts/prerequisites.sh
. "$here/../../prerequisites.sh"

bitcode=() replaced=()
for at in "${objects[@]}"; do
  if cmp -sn 2 "${arguments[at]}" - <<<BC; then
    cp "${arguments[at]}" "$work/$at.bc"
  elif grep -qaF .llvm.lto "${arguments[at]}"; then
    "$llvm/llvm-objcopy" "--dump-section=.llvm.lto=$work/$at.bc" "${arguments[at]}" "$work/unused.o"
  else
    continue
  fi
  bitcode+=("$work/$at.bc") replaced+=("$at")
done
((${#bitcode[@]})) || return 0

jdk=${GANTRY_JAVA_HOME:-$libraries/../jdk}
if ! is_jdk_25 "$jdk" && ! jdk=$(find_jdk); then
  echo "gantry: warning: there is no JDK 25, so the kernels will be slow and can have no barriers; set GANTRY_JAVA_HOME to one" >&2
  return 0
fi

"$llvm/llvm-link" -S "${bitcode[@]}" -o "$work/threads.ll"
env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS LC_ALL=C.UTF-8 "$jdk/bin/java" -XX:+UseSerialGC \
  -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss64m -cp "$here/kernel-compiler.jar" dev.gantry.kernels.KernelCompiler \
  "$llvm/opt" "$work/threads.ll" "$work/groups.ll"
"$llvm/clang" -O3 -fPIC -Wno-override-module -Wno-pass-failed -c "$work/groups.ll" -o "$work/groups.o"

for at in "${replaced[@]:1}"; do unset 'arguments[at]'; done
arguments[replaced[0]]=$work/groups.o
