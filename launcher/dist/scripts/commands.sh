# shellcheck shell=bash disable=SC2154
# The commands of `gantry`. The script that sources this sets gantry_home and defines fail, misuse,
# ensure_built, load_prerequisites and exec_program.

help_of() {
  case $1 in
    run) echo "usage: gantry run [--bundle SET]... [--deploy DIR] [--] PROGRAM|SOURCE [ARG]...

Executes PROGRAM on Gantry. Its output, status and signals are its own.
A C, C++ or Fortran source is first compiled with -O2 -g.
--bundle adds plugins for this run: a jar, a folder of jars, a .kar, or GROUP:ARTIFACT:VERSION.
--deploy keeps plugins and their settings in step with a folder of .jar, .kar and .cfg files." ;;
    trace) echo "usage: gantry trace -o FILE [RUN_OPTION]... [--] PROGRAM|SOURCE [ARG]...

Does what 'gantry run' does, writes a timeline for ui.perfetto.dev to FILE, and sums up the kernels
and transfers on stderr. In FILE, %p stands for the process id. Without it, the ranks of an MPI job
share one timeline." ;;
    check) echo "usage: gantry check [--suppress FILE] [--sarif FILE] [--no-waste] [RUN_OPTION]... [--] PROGRAM|SOURCE [ARG]...

Does what 'gantry run' does, and reports mapping bugs and wasted transfers on stderr.
The status is 1 if it found a bug, and otherwise the program's. Compile with -g for names and lines,
or with 'gantry cc --check' to have every access checked. A SOURCE is built that way.
--suppress leaves out the findings that FILE lists, each on a line as KIND:PATTERN.
--sarif also writes the findings to FILE as SARIF. --no-waste reports only bugs." ;;
    record) echo "usage: gantry record -o FILE [--kernel TEXT] [--launch N] [RUN_OPTION]... [--] PROGRAM|SOURCE [ARG]...

Does what 'gantry run' does, and saves one launch in FILE with its code and memory, for 'gantry replay'.
--kernel takes a part of the kernel's symbol, such as its function's name, or its SOURCE:LINE.
--launch takes that kernel's Nth launch. The default is the first launch of any kernel." ;;
    replay) echo "usage: gantry replay [--teams N,N...] [--repeat N] [--device N] FILE

Runs the launch that 'gantry record' has saved, compares its output with the recorded one, and times it:
as it was, and with each number of teams. Each is repeated 10 times unless --repeat says otherwise.
The status is 1 if the launch as it was leaves another output. FILE has code, so trust it as you would a program." ;;
    serve) echo "usage: mpiexec -n 1 gantry run PROGRAM : -n COUNT gantry serve [--bundle SET]...

Lends this node's devices to the program of the same MPI job, and ends when that does.
Each rank has one host device, unless GANTRY_HOST_DEVICES says otherwise." ;;
    env) echo "usage: eval \"\$(gantry env)\"

Prints the export lines with which a shell runs OpenMP programs on Gantry." ;;
    cc | c++ | fc) echo "usage: gantry $1 ARG...

Runs clang, clang++ or flang 22 with OpenMP offloading and Gantry's device runtime,
and passes it every ARG.
Code is built for the host device unless --offload-arch= or -fopenmp-targets= is given.
With --kernel, the sources are plain kernels on <gantry/kernel.h>, and the output is a device image
for all the chips that --offload-arch= names, such as host,sm_90,gfx942,spirv64.
With --check, 'gantry check' sees each load and store of the program, on the host and in kernels." ;;
    plugin) echo "usage: gantry plugin list [--json] | install SET... | update SET... | remove NAME...  [--pid PID]
       gantry plugin pack LIBRARY... [-o JAR] [--name NAME] [--version VERSION]

Manages the plugins that this user's programs start with, or with --pid those of a running program.
A SET is a jar, a folder of jars, a .kar, or Maven's GROUP:ARTIFACT:VERSION with its dependencies.
All that one command names is changed together or not at all. An update hands a driver's live memory
and code to the new version. A driver in use, or a plugin that another needs, is not removed.
pack makes a plugin of an OMPT tool in C." ;;
    devices) echo "usage: gantry devices [--json]

Lists the devices, and says why a driver has none." ;;
    doctor) echo "usage: gantry doctor

Says what is installed, what is missing and how to get it. It changes nothing." ;;
    *) echo "usage: gantry COMMAND [ARG]...

  run PROGRAM|SOURCE [ARG]...  execute an OpenMP program on Gantry
  trace -o FILE PROGRAM ...    likewise, and write a timeline for Perfetto
  check PROGRAM ...            likewise, and report mapping bugs and wasted transfers
  record -o FILE PROGRAM ...   likewise, and save one launch with its code and memory
  replay FILE                  run that launch alone, check it and time it
  serve                        lend this node's devices to a program, under mpiexec
  env                          print the export lines that do the same for a shell
  cc|c++|fc ARG...             clang, clang++ and flang with OpenMP offloading
  devices [--json]             list the devices
  plugin VERB [ARG] [--pid N]  list, install, update, remove or pack drivers, handlers and tools
  doctor                       check what is installed

gantry COMMAND --help says more. gantry --version prints the version." ;;
  esac
}

# An empty entry would put the current folder on the path.
library_path() {
  case :${LD_LIBRARY_PATH:-}: in
    ::) gantry_result=$gantry_home/lib ;;
    ":$gantry_home/lib:"*) gantry_result=$LD_LIBRARY_PATH ;;
    *) gantry_result=$gantry_home/lib:$LD_LIBRARY_PATH ;;
  esac
  [[ $gantry_home != *[:\;]* ]] || fail "the dynamic loader cannot use $gantry_home, which has ':' or ';' in it"
}

command_env() {
  (($# == 0)) || misuse "env takes no arguments"
  ensure_built
  choose_jdk_and_cache
  library_path
  local name LD_LIBRARY_PATH=$gantry_result
  for name in LD_LIBRARY_PATH GANTRY_JAVA_HOME GANTRY_AOT_CACHE; do
    [[ -z ${!name:-} ]] || echo "export $name='${!name//\'/\'\\\'\'}'"
  done
}

# The program is executed through a descriptor, so its file is gone before it starts.
run_source() {
  local compiler=$1 source=$2 folder program status=0 gantry_extra=(-lm)
  shift 2
  [[ -f $source ]] || fail "cannot read $source"
  [[ $source != -* ]] || source=./$source
  folder=$(mktemp -d) || fail "cannot make a temporary folder for $source"
  trap 'rm -rf "$folder"; fail_rank' EXIT
  local name=${source##*/}
  name=${name%.*}
  [[ $compiler != fc ]] || gantry_extra=(-module-dir "$folder")
  [[ $gantry_verb != check ]] || gantry_extra+=(--check)
  ("command_$compiler" -O2 -g "$source" -o "$folder/$name" "${gantry_extra[@]}") >&2 || status=$?
  ((status == 0)) || exit "$status"
  exec {program}<"$folder/$name"
  rm -rf "$folder"
  start_outputs "$source"
  exec_program -a "$name" "/proc/self/fd/$program" "$@"
}

command_run() { launch run "$@"; }

# Hydra is the mpiexec of MPICH and of its relatives. Schedulers set PMI's variables too, but not these.
is_under_hydra() { [[ -n ${PMI_SIZE:-} && -n ${HYDI_CONTROL_FD:-}${MPI_LOCALNRANKS:-} ]]; }

is_rank() { [[ -n ${OMPI_COMM_WORLD_RANK:-}${PMI_RANK:-}${PMIX_RANK:-}${PALS_RANKID:-} ]]; }

# Open MPI says whether a job has several programs. Hydra and srun with PMIx do not. A scheduler's
# other tasks have PMI whether they want it or not, so those count only in a heterogeneous job.
launcher_may_have_servers() {
  if [[ -n ${OMPI_COMM_WORLD_SIZE:-} ]]; then
    [[ $OMPI_COMM_WORLD_SIZE != 1 && ${OMPI_NUM_APP_CTX:-} != 1 ]]
  elif is_under_hydra; then
    [[ $PMI_SIZE != 1 ]]
  else
    [[ ${SLURM_HET_SIZE:-1} != 1 || (-n ${PMIX_NAMESPACE:-} && ${SLURM_NTASKS:-1} != 1) ]] && is_rank
  fi
}

# MPICH's mpiexec ends a job when a rank exits too soon, but only one that has introduced itself.
greet_mpiexec() {
  is_under_hydra && [[ ${PMI_FD:-} =~ ^[0-9]+$ ]] || return 0
  { echo "cmd=init pmi_version=1 pmi_subversion=1" >&"$PMI_FD" && read -rt 5 -u "$PMI_FD" _; } 2>/dev/null
}

# It can also miss a failure if a node's last process closes all of its files at once.
fail_rank() { ! is_under_hydra || [[ -z ${PMI_FD:-} ]] || { greet_mpiexec && exec {PMI_FD}>&- && sleep 0.1; }; }

# Marks this process, and not its children, as the one that serving ranks wait for, if there can be any.
mark_rank() {
  local wanted=${GANTRY_REMOTE:-}
  wanted=${wanted//[[:space:]]/}
  [[ -z ${GANTRY_RANK_PROCESS:-} ]] || return 0
  case ${wanted,,} in
    0 | off | no | false) return 0 ;;
    1 | on | yes | true) is_rank || return 0 ;;
    *) launcher_may_have_servers || return 0 ;;
  esac
  export GANTRY_RANK_PROCESS=$$
  trap fail_rank EXIT
}

command_serve() {
  greet_mpiexec
  while [[ ${1:-} == --bundle ]]; do add_bundle "${2:-}" && shift 2; done
  (($# == 0)) || misuse "serve takes only --bundle SET"
  is_rank || misuse "serve has to be started by mpiexec or srun, beside a program"
  ensure_built
  choose_jdk_and_cache
  library_path
  unset LIBOMPTARGET_{PROFILE,DEBUG,INFO} GANTRY_{CHECK,RECORD,DEPLOY,LOG_FILE}
  LD_LIBRARY_PATH=$gantry_result GANTRY_HOST_DEVICES=${GANTRY_HOST_DEVICES:-1} GANTRY_REMOTE=off GANTRY_CONTROL=off exec "$gantry_home/libexec/serve"
}

# launch VERB ARG...
launch() {
  local gantry_verb=$1 gantry_output=''
  shift
  mark_rank
  while [[ ${1:-} == -* ]]; do
    case $1 in
      --) shift && break ;;
      -o)
        [[ $gantry_verb == @(trace|record) ]] || misuse "$gantry_verb has no option -o"
        [[ -n ${2:-} ]] || misuse "-o needs a file"
        gantry_output=$2
        ;;
      --kernel | --launch)
        [[ $gantry_verb == record ]] || misuse "$gantry_verb has no option $1"
        [[ -n ${2:-} && ($1 == --kernel || $2 =~ ^[1-9][0-9]{0,17}$) ]] || misuse "--kernel needs some text, and --launch a number above 0"
        if [[ $1 == --kernel ]]; then export GANTRY_RECORD_KERNEL=$2; else export GANTRY_RECORD_LAUNCH=$2; fi
        ;;
      --suppress | --sarif | --no-waste)
        [[ $gantry_verb == check ]] || misuse "$gantry_verb has no option $1"
        [[ $1 != --no-waste ]] || { export GANTRY_CHECK_WASTE=off && shift && continue; }
        take_check_file "$1" "${2:-}"
        ;;
      --bundle) add_bundle "${2:-}" ;;
      --deploy)
        [[ -d ${2:-} ]] || misuse "--deploy needs a folder"
        GANTRY_DEPLOY=$(readlink -f -- "$2")
        export GANTRY_DEPLOY
        ;;
      *) misuse "$gantry_verb has no option $1" ;;
    esac
    shift 2
  done
  [[ $gantry_verb != @(trace|record) || -n $gantry_output ]] || misuse "$gantry_verb needs -o FILE"
  (($#)) || misuse "$gantry_verb needs a program or a source file"
  ensure_built
  choose_jdk_and_cache
  library_path
  export LD_LIBRARY_PATH=$gantry_result
  case $1 in
    *.c) run_source cc "$@" ;;
    *.cc | *.cpp | *.cxx | *.C) run_source c++ "$@" ;;
    *.[fF] | *.[fF]90 | *.[fF]95 | *.[fF]03 | *.[fF]08) run_source fc "$@" ;;
  esac
  if ! type -P -- "$1" >/dev/null; then
    [[ $1 == */* || ! -f $1 ]] || set -- "./$1" "${@:2}"
    [[ -e $1 ]] || fail "there is no program $1" 127
    [[ -f $1 && -x $1 ]] || fail "$1 is neither an executable nor a source file" 126
  fi
  [[ $gantry_verb == run ]] || start_outputs "$(type -P -- "$1")"
  exec_program -- "$@"
}

# run_java CLASS ARG...
run_java() {
  ensure_built
  choose_jdk_and_cache
  local jdk=${GANTRY_JAVA_HOME:-$gantry_home/jdk} class_path LC_COLLATE=C
  load_prerequisites
  is_jdk_25 "$jdk" || fail "there is no JDK 25 at $jdk; set GANTRY_JAVA_HOME to one, or run 'gantry doctor'"
  class_path=$(printf '%s:' "$gantry_home"/framework/*.jar "$gantry_home"/bundles/*.jar)
  local cache=${GANTRY_AOT_CACHE:-$gantry_home/lib/startup/gantry.aot}
  [[ ! -d ${cache%/*}/inputs ]] || is_made_for "$jdk" "${cache%/*}" || cache=none
  unset LIBOMPTARGET_PROFILE GANTRY_CHECK JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS
  LC_ALL=C.UTF-8 exec "$jdk/bin/java" "-XX:VMOptionsFile=$gantry_home/etc/jvm.options" -Xmx256m \
    "-XX:AOTCache=$cache" "-Dgantry.home=$gantry_home" -cp "${class_path%:}" \
    "dev.gantry.launcher.$1" "${@:2}"
}

command_devices() {
  [[ $* == "" || $* == --json ]] || misuse "devices takes only --json"
  mark_rank
  run_java DevicesCommand "$@"
}

# doctor_row STATE SUBJECT DETAIL
doctor_row() { printf '%-8s %-14s %s\n' "$@"; }

# doctor_packages STATE_IF_ABSENT SUBJECT PACKAGE...
doctor_packages() {
  local missing
  mapfile -t missing < <(missing_packages "${@:3}")
  if ((${#missing[@]})); then
    doctor_row "$1" "$2" "run: $(package_command "${missing[@]}")"
    [[ $1 == optional ]]
  else
    doctor_row ok "$2" "${*:3}"
  fi
}

command_doctor() {
  (($# == 0)) || misuse "doctor takes no arguments"
  load_prerequisites
  local status=0 jdk=${GANTRY_JAVA_HOME:-$gantry_home/jdk} system cuda rocm
  system=$(uname -sm)
  if [[ $system == "Linux x86_64" ]]; then
    doctor_row ok system "$system"
  else
    doctor_row missing system "Gantry runs on Linux x86_64, and this is $system"
    status=1
  fi
  if is_jdk_25 "$jdk" || jdk=$(find_jdk); then
    doctor_row ok "JDK 25" "$(readlink -f "$jdk")"
  else
    doctor_row missing "JDK 25" "$(jdk_advice)"
    status=1
  fi
  doctor_packages missing "C and C++" "${compiler_packages[@]}" || status=1
  doctor_packages optional Fortran "${fortran_packages[@]}"
  if cuda=$(find_cuda); then
    doctor_row ok "CUDA tools" "$cuda"
  else
    doctor_row optional "CUDA tools" "$(cuda_advice)"
  fi
  if rocm=$(find_rocm_math); then
    doctor_row ok "ROCm math" "$rocm"
  else
    doctor_row optional "ROCm math" "$(rocm_advice)"
  fi
  [[ -z $gantry_checkout ]] || doctor_packages missing Maven maven || status=1
  [[ -z $gantry_checkout ]] || doctor_packages missing make make || status=1
  if [[ -n $gantry_checkout ]] && ! is_built "$gantry_checkout"; then
    doctor_row pending Gantry "not built, or out of date; any other command builds it"
  elif ((status == 0)); then
    doctor_row ok Gantry "$gantry_home"
    choose_jdk_and_cache
    [[ ! -f ${GANTRY_AOT_CACHE%/*}/training.log ]] ||
      doctor_row optional "start-up cache" "it could not be made: see ${GANTRY_AOT_CACHE%/*}/training.log, and remove that folder to try again"
    echo
    (command_devices "$@") || status=1
  fi
  return "$status"
}
