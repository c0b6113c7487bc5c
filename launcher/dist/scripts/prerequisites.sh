# shellcheck shell=bash
# Finds and installs what Gantry needs. Everything here writes to stderr only.

private_jdk=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/gantry/jdk-25
private_cuda=${private_jdk%/*}/cuda
private_rocm=${private_jdk%/*}/rocm
# shellcheck disable=SC2034 # Those who source this file use them.
{
  compiler_packages=(clang-22 clang-tools-22 lld-22 llvm-22 libomp-22-dev)
  fortran_packages=(flang-22 libflang-22-dev)
  build_packages=("${compiler_packages[@]}" maven make)
}

is_jdk_25() {
  [[ -f $1/include/jni.h && -f $1/lib/server/libjvm.so ]] && grep -qs '^JAVA_VERSION="25[."]' "$1/release"
}

# Prints the folder of a JDK 25, whatever the default Java is.
find_jdk() {
  local candidate on_path
  if [[ -n ${GANTRY_JAVA_HOME:-} ]]; then
    is_jdk_25 "$GANTRY_JAVA_HOME" && echo "$GANTRY_JAVA_HOME"
    return
  fi
  on_path=$(readlink -f "$(command -v javac)" 2>/dev/null) || true
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* "$private_jdk/lib/jvm" \
    "${CONDA_PREFIX:-}/lib/jvm" "${HOME:-}"/.sdkman/candidates/java/* /opt/*jdk*; do
    if is_jdk_25 "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# Goes by the files, so that a toolchain which did not come from Debian counts too.
has_package() {
  case $1 in
    maven) command -v mvn ;;
    xz-utils) command -v xz ;;
    clang-tools-19) command -v clang-linker-wrapper-19 ;;
    clang-tools-22) [[ -x $(clang-22 -print-prog-name=clang-linker-wrapper) ]] ;;
    lld-22) [[ -x $(clang-22 -print-prog-name=ld.lld) ]] ;;
    llvm-22) [[ -x $(clang-22 -print-prog-name=llvm-offload-binary) ]] ;;
    libomp-22-dev) [[ -f $(clang-22 -print-file-name=include/omp.h) ]] ;;
    libflang-22-dev) [[ -n $(find -L "$(flang-22 -print-resource-dir)/lib" -name 'libflang_rt*') ]] ;;
    iproute2) command -v ip ;;
    openssh-client) command -v ssh ;;
    chromium-driver) command -v chromedriver ;;
    lib* | mpich | openmpi-bin | intel-opencl-icd | spirv-tools) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

missing_packages() {
  local package
  for package; do
    has_package "$package" || echo "$package"
  done
}

# Says what is about to be installed, and asks if somebody is there to answer. Only a checkout
# installs: an installation is run by build systems and by other users.
may_install() {
  local answer
  [[ -f ${BASH_SOURCE[0]%/*}/build.sh ]] || return 1
  echo "gantry: $1" >&2
  [[ -t 0 && -t 2 ]] || return 0
  read -rp "gantry: go on? [Y/n] " answer && [[ $answer != [nN]* ]]
}

package_command() {
  local as_root=
  ((EUID == 0)) || as_root="sudo "
  echo "${as_root}apt-get update && ${as_root}apt-get install -y $*"
}

require_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    [[ -t 0 ]] || as_root+=(-n)
  fi
  if command -v apt-get >/dev/null && command -v "${as_root[0]:-true}" >/dev/null &&
    may_install "installing from Debian: ${missing[*]}" &&
    "${as_root[@]}" apt-get update -qq </dev/null >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
      "${missing[@]}" </dev/null >&2; then
    return 0
  fi
  echo "gantry: error: missing ${missing[*]}. Run: $(package_command "${missing[@]}")" >&2
  return 1
}

jdk_advice() {
  if [[ -n ${GANTRY_JAVA_HOME:-} ]]; then
    echo "GANTRY_JAVA_HOME is $GANTRY_JAVA_HOME, which is not a JDK 25. Correct it, or run: unset GANTRY_JAVA_HOME"
  else
    printf 'no JDK 25 was found. Set GANTRY_JAVA_HOME to one, or get micromamba and run: %s %q %s\n' \
      "micromamba create -y -p" "$private_jdk" "-c conda-forge openjdk=25"
  fi
}

# install_from_conda NAME FOLDER PACKAGE...
install_from_conda() {
  command -v micromamba >/dev/null && may_install "installing $1 from conda-forge into $2" &&
    micromamba create -y -q -p "$2" --override-channels -c conda-forge "${@:3}" </dev/null >&2
}

# Prints the folder of a JDK 25, installing one if need be.
require_jdk() {
  find_jdk && return
  if [[ -z ${GANTRY_JAVA_HOME:-} ]] && install_from_conda "JDK 25" "$private_jdk" openjdk=25; then
    find_jdk && return
  fi
  echo "gantry: error: $(jdk_advice)" >&2
  return 1
}

cuda_headers() {
  local folder
  for folder in "$1/include" "$1/targets/x86_64-linux/include"; do
    [[ ! -f $folder/cuda.h ]] || { echo "$folder" && return; }
  done
  return 1
}

# Prints the folder of a CUDA toolkit, whose assembler and math library clang needs.
find_cuda() {
  local candidate on_path
  on_path=$(readlink -f "$(command -v ptxas)" 2>/dev/null) || true
  for candidate in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${on_path%/bin/ptxas}" /usr/local/cuda "$private_cuda"; do
    if [[ -x $candidate/bin/ptxas && -d $candidate/nvvm/libdevice ]] && cuda_headers "$candidate" >/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

cuda_packages=(cuda-version=13.1 cuda-nvcc-tools cuda-nvvm-tools cuda-cudart-dev_linux-64)

cuda_advice() {
  printf 'no CUDA toolkit was found. Set CUDA_HOME to one, or get micromamba and run: %s %q %s\n' \
    "micromamba create -y -p" "$private_cuda" "-c conda-forge ${cuda_packages[*]}"
}

require_cuda() {
  find_cuda || {
    install_from_conda "NVIDIA's CUDA tools" "$private_cuda" "${cuda_packages[@]}" && find_cuda
  } || {
    echo "gantry: error: $(cuda_advice)" >&2
    return 1
  }
}

# Prints the folder of AMD's math library, as bitcode. ROCm 5's is too old for clang 22.
find_rocm_math() {
  local folder
  for folder in {"${ROCM_PATH:-/opt/rocm}","$private_rocm"}/{,lib/}amdgcn/bitcode; do
    [[ ! -f $folder/oclc_abi_version_600.bc ]] || { echo "$folder" && return; }
  done
  return 1
}

rocm_packages=(rocm-device-libs=6.4 rocr-runtime=6.3)

rocm_advice() {
  printf 'no ROCm 6 or later was found. Set ROCM_PATH to one, or get micromamba and run: %s %q %s\n' \
    "micromamba create -y -p" "$private_rocm" "-c conda-forge ${rocm_packages[*]}"
}

require_rocm_math() {
  find_rocm_math || {
    install_from_conda "AMD's ROCm libraries" "$private_rocm" "${rocm_packages[@]}" && find_rocm_math
  } || {
    echo "gantry: error: $(rocm_advice)" >&2
    return 1
  }
}

# Prints the folder of the ROCm that holds the math library.
require_rocm() {
  local math
  math=$(require_rocm_math) || return
  math=${math%/amdgcn/bitcode}
  echo "${math%/lib}"
}

# Prints the folder of PoCL, on which the tests run the example of an OpenCL driver.
require_pocl() {
  local folder=${private_jdk%/*}/pocl
  if [[ -f $folder/etc/OpenCL/vendors/pocl.icd ]] || install_from_conda PoCL "$folder" pocl-cpu=7.1 opencl-headers; then
    echo "$folder"
    return
  fi
  echo "gantry: error: PoCL could not be installed. Get micromamba, and try again" >&2
  return 1
}

# run_maven JDK ROOT ARGUMENT...
run_maven() {
  local options="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow"
  options+=" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmn256m -Xms768m -XX:MetaspaceSize=512m"
  (cd "$2" && JAVA_HOME=$1 MAVEN_OPTS="$options ${MAVEN_OPTS:-}" mvn -B "${@:3}" </dev/null)
}
