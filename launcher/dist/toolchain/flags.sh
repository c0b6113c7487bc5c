# shellcheck shell=bash disable=SC2034
# Chooses the flags with which clang or flang builds for Gantry. The command and the CMake package
# both ask here, and pkg-config names the same configuration files. It needs prerequisites.sh.

toolchain=${BASH_SOURCE[0]%/*}
host_triple=x86_64-pc-linux-gnu
nvidia_triple=nvptx64-nvidia-cuda
amd_triple=amdgcn-amd-amdhsa

# Tells whether a line of the compiler's plan matches.
plans() {
  local line
  while read -r line; do
    [[ ! $line =~ $1 ]] || return 0
  done <<<"$plan"
  return 1
}

# A toolkit that the user names comes later on the command line, and so wins.
add_cuda() {
  local cuda
  if ! cuda=$(find_cuda); then
    [[ $family == flang && $plan == *"$nvidia_triple"* && $plan != *--cuda-path=* ]] ||
      plans 'error: cannot find (libdevice|CUDA)' || return 0
    cuda=$(require_cuda) || return
  fi
  [[ $family == flang || $plan != *"$nvidia_triple"* ]] || compile_flags+=("--cuda-path=$cuda")
  [[ $plan == *--cuda-path=* ]] || link_flags+=(-Xlinker "--cuda-path=$cuda")
}

add_rocm() {
  local math
  ! plans '"--device-compiler=[^"]*--rocm-path=([^"]*)"' ||
    link_flags+=(-Xlinker "--device-linker=$amd_triple=-L${BASH_REMATCH[1]}/amdgcn/bitcode")
  if ! math=$(find_rocm_math); then
    [[ $family == clang ]] && plans 'error: cannot find ROCm device library' || return 0
    math=$(require_rocm_math) || return
  fi
  [[ $family == flang || $plan != *"$amd_triple"* ]] || compile_flags+=("--rocm-path=${math%/amdgcn/bitcode}")
  link_flags+=(-Xlinker "--device-linker=$amd_triple=-L$math")
}

add_clang_gpu_flags() {
  [[ $plan == *"$nvidia_triple"* || $plan == *"$amd_triple"* ]] || return 0
  compile_flags+=("--config=$toolchain/clang-gpu.cfg")
  ! plans "\"-triple\" \"$amd_triple\" \"-O[^0].*-debug-info-kind=(constructor|limited|standalone|unused-types)" ||
    compile_flags+=("--config=$toolchain/clang-amd-debug.cfg")
  plans '"(-fprofile-instrument=[a-z]+)"' || return 0
  compile_flags+=("--config=$toolchain/clang-gpu-counters.cfg")
  # clang's driver leaves NVIDIA code without counters, as its back end fails on them.
  [[ $plan != *"$nvidia_triple"* ]] || compile_flags+=("-Xopenmp-target=$nvidia_triple" "-Xclang=${BASH_REMATCH[1]}")
}

# choose_flags FAMILY COMPILER ARG...: FAMILY is clang or flang. Sets compile_flags, which every run
# needs before the ARGs, and link_flags. It asks the compiler what it would do, and leaves that in plan.
choose_flags() {
  local family=$1
  plan=$("${@:2}" -fopenmp -fno-color-diagnostics -### 2>&1 </dev/null) || true
  compile_flags=("--config=$toolchain/$family.cfg") link_flags=()
  # For a source that has no device code, such as assembly, the plan does not show the targets.
  local target_option='-(-offload-arch|-offload-targets|fopenmp-targets)='
  [[ "$plan ${*:3}" =~ $target_option|-fopenmp-is-target-device|clang-linker-wrapper ]] ||
    compile_flags+=("-fopenmp-targets=$host_triple")
  [[ $family == flang ]] || add_clang_gpu_flags
  add_cuda && add_rocm
}
