# shellcheck shell=bash disable=SC2154
# The part of link/ld for GPUs. It mends what LLVM 22 cannot link as it is, and adds the libraries.

# shellcheck source=launcher/dist/scripts/prerequisites.sh
. "$here/../../prerequisites.sh"

vendor=amd triple=amdgcn-amd-amdhsa
[[ $device == gfx* ]] || vendor=nvidia triple=nvptx64-nvidia-cuda
libraries+=/$triple

bitcode=()
for at in "${objects[@]}"; do
  ! cmp -sn 2 "${arguments[at]}" - <<<BC || bitcode+=("$at")
done

# Prints the positions of the objects in which a pattern occurs. Bitcode holds its names as plain text.
objects_with() {
  local at
  for at in "${bitcode[@]}"; do
    ! grep -qaE "$1" "${arguments[at]}" || echo "$at"
  done
}

# rewrite POSITION COMMAND...: replaces an object by what a filter makes of it.
rewrite() {
  local result
  result=$(mktemp --suffix=.o -p "$work")
  "${@:2}" <"${arguments[$1]}" >"$result"
  arguments[$1]=$result
}

as_text() { "$llvm/llvm-dis" | sed '/^\^/d' | "$@" | "$llvm/llvm-as"; }

# A counter's record refers to itself, which PTX cannot say; a static function's has characters that
# PTX does not allow; and each source's table of names has the same symbol.
counted=$(objects_with __profd_)
for at in $counted; do
  rewrite "$at" as_text sed -E \
    -e '/^@"?__profd_/s/i64 sub \(i64 ptrtoint \(.* to i64\), i64 ptrtoint \(.* to i64\)\)/i64 0/' \
    -e "s/@__llvm_prf_nm\\b/&_$at/g" \
    -e ':again; s/([@$]"__prof[a-z]+_[A-Za-z0-9_]*)[^A-Za-z0-9_"]/\1_/; t again'
done
[[ -z $counted ]] || before+=(-mllvm=-openmp-opt-disable-spmdization) # As in clang-gpu-counters.cfg.

# The back ends cannot compile most math intrinsics, so those become calls, one for each element.
for at in $(objects_with 'llvm\.(a?(sin|cos|tan)h?|atan2|(exp|log)(2|10)?|pow|ll?(round|rint)\.v?[0-9]*i(32|64))\.(v[0-9]+)?f(32|64)'); do
  rewrite "$at" "$llvm/opt" '-passes=function(scalarizer),strip-dead-prototypes,rewrite-symbols' \
    "-rewrite-map-file=$here/intrinsics-$vendor.yaml"
done

fortran=$(objects_with 'flang version')
for at in $fortran; do rewrite "$at" as_text sed -E -f "$here/flang-calls.sed"; done

if [[ -n $fortran && -n $(objects_with __kmpc_ordered) ]]; then
  for at in "${bitcode[@]}"; do "$llvm/llvm-dis" <"${arguments[at]}"; done >"$work/all.ll"
  for at in $fortran; do rewrite "$at" as_text awk -f "$here/ordered-loops.awk" "$work/all.ll" -; done
fi

# Each of these two sets vendor_math to the files of the vendor's library.
find_nvidia_math() {
  local argument cuda=''
  for argument in "${arguments[@]}"; do
    [[ $argument != --cuda-path=* ]] || cuda=${argument#*=}
  done
  [[ -f $cuda/nvvm/libdevice/libdevice.10.bc ]] || cuda=$(require_cuda)
  vendor_math=("$cuda/nvvm/libdevice/libdevice.10.bc")
}

find_amd_math() {
  local argument math=''
  for argument in "${arguments[@]}"; do
    [[ -n $math || $argument != -L* || ! -f ${argument#-L}/ocml.bc ]] || math=${argument#-L}
  done
  [[ -n $math ]] || math=$(require_rocm_math)
  [[ -f $math/oclc_isa_version_${device#gfx}.bc ]] ||
    { echo "gantry: error: the ROCm of $math is too old for $device; set ROCM_PATH to a later one" >&2 && exit 1; }
  vendor_math=("$math"/{ocml,"oclc_isa_version_${device#gfx}"}.bc)
  # Its settings, of which not every ROCm has all.
  for argument in "$math"/oclc_{{unsafe_math,finite_only,daz_opt}_off,correctly_rounded_sqrt_on}.bc; do
    [[ ! -f $argument ]] || vendor_math+=("$argument")
  done
}

# add_math FUNCTION...: as inputs of their own, the libraries would be compiled whole.
add_math() {
  local vendor_math
  "find_${vendor}_math"
  printf '%s\n' "$@" | tee "$work/wanted" | sed 's/.*/declare void @&()  @wanted.& = constant ptr @&/' >"$work/wanted.ll"
  "$llvm/llvm-link" --suppress-warnings "$work/wanted.ll" --only-needed "$libraries/math.o" "${vendor_math[@]}" |
    "$llvm/opt" -passes=internalize "-internalize-public-api-file=$work/wanted" -o "$work/math.o"
  after+=("$work/math.o")
}

list_needed_symbols
mapfile -t math_functions < <(grep -x -f "$libraries/math.symbols" -e '__ocml_.*' -e '__nv_.*' <<<"$needed" | sort -u)
((${#math_functions[@]} == 0)) || add_math "${math_functions[@]}"

# NVIDIA's assembler takes full debug information only with -g and unoptimised, whatever the link says.
match_debug_options() {
  local at
  for at in "${!arguments[@]}"; do
    [[ ${arguments[at]} != -g ]] || unset 'arguments[at]'
  done
  for at in $(objects_with 'Dwarf Version'); do
    "$llvm/llvm-dis" <"${arguments[at]}" | grep -E 'emissionKind: (FullDebug|LineTablesOnly)' >/dev/null || continue
    after+=(-g -plugin-opt=O0)
    return
  done
}

if [[ $vendor == nvidia ]]; then
  match_debug_options
  if [[ -n $fortran ]] || needs -x 'realloc|aligned_alloc|posix_memalign'; then after+=("$libraries/heap_malloc.o"); fi
  before+=(--suppress-stack-size-warning) # The CUDA driver bundle provides for that.
else
  # The passes that run after shared variables got their addresses must not raise their alignment.
  before+=(-mllvm=-opt-disable=infer-alignment)
fi
after+=("-L$libraries" -lompdevice)

before+=(-mllvm=-openmp-opt-shared-limit=16384 -mllvm=-openmp-opt-disable-folding) # As in clang-gpu.cfg.

# A region's function becomes a direct call only as the runtime is inlined, so this inlines again.
level=O2
[[ $* != *-plugin-opt=O3* ]] || level=O3
[[ $* == *-plugin-opt=O0* ]] || before+=("--lto-newpm-passes=lto<$level>,cgscc(inline),default<$level>")
