# shellcheck shell=bash disable=SC2154
# `gantry cc`, `c++` and `fc`. The functions that `compile` calls read and add to its variables.

host_triple=x86_64-pc-linux-gnu
nvidia_triple=nvptx64-nvidia-cuda
amd_triple=amdgcn-amd-amdhsa

# Finds what the arguments ask for. Sets targets to their text, or to the host's triple.
read_request() {
  local argument
  for argument; do
    case $argument in
      --offload-arch=native) targets+=" $("$(clang-22 -print-prog-name=offload-arch)" 2>/dev/null)" ;;
      --offload-arch=* | -fopenmp-targets=* | --offload-targets=*) targets+=" ${argument#*=}" ;;
      -c | -S | -E | -M | -MM | -fsyntax-only) stops_early=1 ;;
      -fprofile-generate | -fprofile-generate=*) instrumentation=llvm ;;
      -fprofile-instr-generate | -fprofile-instr-generate=*) instrumentation=clang ;;
      -g0 | -ggdb0) debug='' ;;
      -g | -g[1-3] | -ggdb* | -gdwarf* | -gline-tables-only) debug=1 ;;
      -O0) level='' ;;
      -O3 | -O4 | -Ofast) level=O3 ;;
      -O*) level=O2 ;;
      --cuda-path=*) has_cuda_path=1 ;;
      --rocm-path=* | --rocm-device-lib-path=*) has_rocm_path=1 ;;
      -nogpulib | --no-offloadlib) without_libraries=1 ;;
      - | [!-]*) has_input=1 ;;
    esac
  done
}

# link_with TRIPLE ARG
link_with() { link_flags+=("-Xoffload-linker-$1" "$2"); }

add_host_flags() {
  link_with "$host_triple" "$gantry_home/lib/host/environment.o"
  [[ $driver == flang* ]] || return 0
  link_with "$host_triple" "$gantry_home/lib/host/host_fortran.o"
  local option
  while read -r option; do link_with "$host_triple" "$option"; done <"$gantry_home/lib/host/fortran.options"
}

# The Fortran handler uses the program's own runtime, and so has to find it.
export_fortran_runtime() {
  local symbol
  for symbol in ioOutputDescriptor ioEndIoStatement StopStatement Flush; do
    link_flags+=("-Wl,--undefined=_FortranA$symbol")
  done
  link_flags+=("-Wl,--export-dynamic-symbol=_FortranAio*,--export-dynamic-symbol=_FortranAStopStatement*")
}

# Adds the folders and libraries that MPI's own compiler would. A program that uses none gets none.
add_mpi_flags() {
  local variable=MPICC wrapper=mpicc words word libraries=()
  [[ $driver != clang++* ]] || variable=MPICXX wrapper=mpicxx
  [[ $driver != flang* ]] || variable=MPIFC wrapper=mpifort
  if ! words=$("${!variable:-$wrapper}" -show 2>/dev/null); then
    [[ -z ${!variable:-} ]] || fail "$variable is '${!variable}', which does not answer to -show as MPI's compilers do"
    return 0
  fi
  read -ra words <<<"$words"
  for word in "${words[@]}"; do
    case $word in
      -I*) if [[ $driver == flang* ]]; then overrides+=("$word"); else overrides+=(-idirafter "${word#-I}"); fi ;;
      -L* | -Wl,-rpath* | -Wl,/*) link_flags+=("$word") ;;
      -l*) libraries+=("$word") ;;
    esac
  done
  [[ -z $stops_early ]] && ((${#libraries[@]})) || return 0
  # In a script, or clang would make the host device's image depend on them all.
  mpi_script=$(mktemp) || exit 1
  echo "INPUT(AS_NEEDED(${libraries[*]}))" >"$mpi_script"
  link_flags+=("-Wl,$mpi_script")
}

add_cuda_path() {
  local cuda
  [[ -z $has_cuda_path ]] || return 0
  cuda=$(require_cuda) || exit 1
  flags+=("--cuda-path=$cuda")
}

add_nvidia_flags() {
  link_with "$nvidia_triple" "-L$gantry_home/lib/$nvidia_triple"
  link_with "$nvidia_triple" --suppress-stack-size-warning # The CUDA driver bundle provides for that.
  if [[ $driver == flang* ]]; then
    local cuda
    cuda=$(require_cuda) || exit 1
    link_flags+=("-Wl,--cuda-path=$cuda")
    # Unoptimised code refers to every constant of the modules that it uses, and does not link.
    [[ -n $level ]] || overrides+=(-O1)
    [[ -n $debug ]] || return 0
    echo "gantry: warning: -g is ignored, as flang 22 cannot build NVIDIA code with it" >&2
    overrides+=(-g0)
    return
  fi
  add_cuda_path
  flags+=(-Wno-unknown-cuda-version)
  # clang's driver leaves NVIDIA code without counters, as its back end fails on them.
  [[ -z $instrumentation ]] || flags+=(-Xclang "-fprofile-instrument=$instrumentation")
}

add_amd_flags() {
  local math
  # With full debug information, clang marks shared variables restrict, and loads then pass barriers.
  [[ -z $debug || -z $level || $driver == flang* ]] || overrides+=(-Xarch_amdgcn -gline-tables-only)
  # The passes that run after shared variables got their addresses must not raise their alignment.
  link_with "$amd_triple" -mllvm=-opt-disable=infer-alignment
  if [[ $driver == flang* || -n $without_libraries ]]; then
    flags+=(-nogpulib)
    link_with "$amd_triple" "$gantry_home/lib/$amd_triple/libompdevice.a"
    return
  fi
  link_with "$amd_triple" "-L$gantry_home/lib/$amd_triple"
  [[ -z $has_rocm_path ]] || return 0
  math=$(require_rocm_math) || exit 1
  flags+=("--rocm-device-lib-path=$math")
}

# for_device TRIPLE OPTION: passes an option of LLVM's to the compiler of GPU code.
for_device() {
  if [[ $driver == flang* ]]; then flags+=(-mllvm "$2"); else flags+=("-Xarch_${1%%-*}" "-mllvm=$2"); fi
}

# add_gpu_flags TRIPLE
add_gpu_flags() {
  local option
  # Without a limit, the optimiser moves more variables to shared memory than a GPU has. Folding
  # would put the largest size of a team where the code asks for the real one.
  for option in -openmp-opt-shared-limit=16384 -openmp-opt-disable-folding; do
    for_device "$1" "$option"
    link_with "$1" "-mllvm=$option"
  done
  # A region's function becomes a direct call only as the runtime is inlined, so this inlines again.
  [[ -z $level ]] || link_with "$1" "--lto-newpm-passes=lto<$level>,cgscc(inline),default<$level>"
  [[ $driver != flang* ]] || return 0
  flags+=(-foffload-lto)
  # At link time, LLVM 22 deletes a call that writes to a global through a parameter, if it was found
  # earlier that the function touches only what its parameters point to. Linking finds that later.
  for_device "$1" -opt-disable=function-attrs
  [[ -n $instrumentation ]] || return 0
  for_device "$1" -instrprof-atomic-counter-update-all
  # A kernel's entry is counted before it starts the runtime, which a kernel made SPMD cannot bear.
  for_device "$1" -openmp-opt-disable-spmdization
  link_with "$1" -mllvm=-openmp-opt-disable-spmdization
  link_flags+=("-Wl,--device-compiler=$1=-B$gantry_home/libexec/profiling")
}

compile() {
  local driver=$1 targets='' stops_early='' has_input='' instrumentation='' has_cuda_path='' level=''
  local has_rocm_path='' without_libraries='' debug='' flags=() overrides=() link_flags=("-L$gantry_home/lib")
  local mpi_script='' status=0
  shift
  ensure_built
  read_request "$@"
  [[ -n $targets ]] || { targets=$host_triple && flags+=("-fopenmp-targets=$host_triple"); }
  [[ $targets != *$host_triple* ]] || add_host_flags
  [[ $targets != *sm_* && $targets != *nvptx* ]] || { add_nvidia_flags && add_gpu_flags "$nvidia_triple"; }
  [[ $targets != *gfx* && $targets != *amdgcn* ]] || { add_amd_flags && add_gpu_flags "$amd_triple"; }
  [[ $driver != flang* ]] || export_fortran_runtime
  [[ -z $has_input ]] || add_mpi_flags
  link_flags+=(-lgantry-rpc) # For the host device, and for the host's own copy of each region.
  [[ -n $has_input && -z $stops_early ]] || link_flags=()
  "$driver" -fopenmp "${flags[@]}" "$@" "${overrides[@]}" "${link_flags[@]}" || status=$?
  [[ -z $mpi_script ]] || rm -f "$mpi_script"
  return "$status"
}

compile_kernel() {
  local driver=$1 argument chip='' rest=() flags=() has_cuda_path='' library='' stops_early='' link_flags=()
  shift
  ensure_built
  for argument; do
    case $argument in
      --kernel) ;;
      --offload-arch=*) chip+=${chip:+,}${argument#*=} ;;
      -c | -S | -E | -M | -MM | -fsyntax-only) stops_early=1 && rest+=("$argument") ;;
      --cuda-path=*) has_cuda_path=1 ;&
      *) rest+=("$argument") ;;
    esac
  done
  local for_gpu=(-nogpulib -nostdlib -ffreestanding -flto)
  case $chip in
    "") flags=(-shared -fPIC) library=$gantry_home/lib/libgantry-rpc.a ;;
    *,*) fail "an image of plain kernels is for one chip, not for $chip" ;;
    sm_*) flags=("--target=$nvidia_triple" "-march=$chip" "${for_gpu[@]}" -Wno-unknown-cuda-version) && add_cuda_path
      library=$gantry_home/lib/$nvidia_triple/libompdevice.a ;;
    gfx*) flags=("--target=$amd_triple" "-mcpu=$chip" "${for_gpu[@]}") library=$gantry_home/lib/$amd_triple/libompdevice.a ;;
    # Only this triple has generic pointers, and only as CUDA does a kernel take global ones.
    spirv64) flags=(--target=spirv64v1.2-intel -nogpulib -ffreestanding -Xclang -fcuda-is-device -U__CUDA_ARCH__ -c) ;;
    *) fail "--kernel knows chips such as sm_90, gfx942 and spirv64, and not $chip" ;;
  esac
  [[ -z $library || -n $stops_early ]] || link_flags=(-Xlinker "$library")
  "$driver" -O2 -fvisibility=protected "${flags[@]}" "-I$gantry_home/include" "${rest[@]}" "${link_flags[@]}"
}

require_compiler() {
  load_prerequisites
  require_packages "${compiler_packages[@]}" || exit 1
}

# compile_c DRIVER ARG...
compile_c() {
  local argument
  require_compiler
  for argument in "${@:2}"; do
    [[ $argument != --kernel ]] || { compile_kernel "$@"; return; }
  done
  compile "$1" "-I$gantry_home/include" "${@:2}"
}

command_cc() { compile_c clang-22 "$@"; }

command_c++() { compile_c clang++-22 "$@"; }

command_fc() {
  require_compiler
  require_packages "${fortran_packages[@]}" || exit 1
  compile flang-22 "$@"
}
