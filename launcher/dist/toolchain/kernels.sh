# shellcheck shell=bash disable=SC2034,SC2154
# `gantry cc --kernel`: an image of plain kernels, for one chip or several. It needs declared.sh.

find_kernel_flags() {
  if ! find_declared chips "$1" || [[ -z ${declared[kernel]} ]]; then
    fail "--kernel knows the chips $(kernel_chips), and not $1"
  fi
}

# compile_for CHIP ARG...: the caller has the driver, and the user's arguments in `rest`.
compile_for() {
  local flags=() link_flags=()
  add_declared kernel "$1" flags
  [[ -n $stops_early ]] || add_declared kernel.link "$1" link_flags
  "$driver" -O2 -fvisibility=protected "${flags[@]}" "-I$gantry_home/include" "${rest[@]}" "${link_flags[@]}" "${@:2}"
}

# Packs the images of `chips` into `output`. A device takes the first that it can run, so later chips come
# before earlier ones, and machine code before portable code.
compile_for_several() {
  local chip machine=() portable=() more label
  for chip in $(printf '%s\n' "${chips[@]}" | LC_ALL=C sort -urV); do
    find_kernel_flags "$chip"
    label=triple=${declared[triples]%% *}
    [[ ${declared[kernel]} != *'{chip}'* ]] || label+=,arch=$chip
    compile_for "$chip" -o "$work/$chip.o" || fail "the kernels do not compile for $chip"
    machine+=("--image=file=$chip.o,$label")
    [[ -n ${declared[kernel.portable]} ]] || continue
    more=()
    add_declared kernel.portable "$chip" more
    compile_for "$chip" "${more[@]}" -w -o "$work/$chip.s" || fail "the kernels have no portable form for $chip"
    portable+=("--image=file=$chip.s,$label")
  done
  (cd "$work" && "$("$driver" -print-prog-name=llvm-offload-binary)" "${machine[@]}" "${portable[@]}" -o image) &&
    cp -T -- "$work/image" "$output"
}

# compile_kernels DRIVER ARG...
compile_kernels() {
  local driver=$1 named chips=() rest=() output='' cuda='' stops_early='' work
  while shift && (($#)); do
    case $1 in
      --kernel) ;;
      --offload-arch=*) IFS=$', \t' read -ra named <<<"${1#*=}" && chips+=("${named[@]}") ;;
      --cuda-path=*) cuda=${1#*=} ;;
      -o | --output) output=${2:-} && { [[ -n $output ]] || fail "$1 needs the name of a file"; } && shift ;;
      --output=*) output=${1#*=} ;;
      -o?*) output=${1#-o} ;;
      -c | -S | -E | -M | -MM | -fsyntax-only) stops_early=$1 && rest+=("$1") ;;
      *) rest+=("$1") ;;
    esac
  done
  for named in "${chips[@]:-host}"; do find_kernel_flags "$named"; done
  if ((${#chips[@]} <= 1)); then
    compile_for "$named" ${output:+-o "$output"}
  elif [[ $stops_early == -fsyntax-only ]]; then
    for named in "${chips[@]}"; do find_kernel_flags "$named" && compile_for "$named" || return; done
  elif [[ -n $stops_early ]]; then
    fail "$stops_early makes a file for one chip, and there are ${#chips[@]}; leave it out to get one image for all"
  else
    output=${output:-a.out} work=$(mktemp -d) || exit 1
    (trap 'rm -r "$work"' EXIT && compile_for_several)
  fi
}
