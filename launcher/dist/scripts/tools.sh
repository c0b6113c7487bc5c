# shellcheck shell=bash disable=SC2154
# `gantry trace`, `check`, `record` and `replay`. All but the last go through `launch` of commands.sh.

# uri_text PATH: sets gantry_result to the path with its unusual bytes escaped.
uri_text() {
  local LC_ALL=C index byte
  gantry_result=
  for ((index = 0; index < ${#1}; index++)); do
    byte=${1:index:1}
    [[ $byte == [A-Za-z0-9/._-] ]] || printf -v byte %%%02X "'$byte"
    gantry_result+=$byte
  done
}

# Java reads the variable as UTF-8, and takes any %p in it for the process id. A URI can name any file.
export_trace() {
  local LC_ALL=C folder=$1
  export LIBOMPTARGET_PROFILE=$folder$2
  [[ $folder == *%p* || $folder$2 == *[^\ -~]* || $2 == *\  ]] || return 0
  uri_text "$folder" && folder=$gantry_result
  uri_text "$2"
  LIBOMPTARGET_PROFILE=file://$folder${gantry_result//%25p/%p}
}

# A process that writes a timeline has a lock on it.
is_being_traced() { [[ -f $1 ]] && grep -qs ":$(stat -Lc %i -- "$1") " /proc/locks; }

is_one_of_several_ranks() { is_rank && [[ ${OMPI_COMM_WORLD_SIZE:-${PMI_SIZE:-${SLURM_STEP_NUM_TASKS:-}}} != 1 ]]; }

# A program that never offloads leaves this empty timeline. Ranks start theirs together, in Java.
start_trace() {
  local folder=${PWD%/}/
  [[ $gantry_output != /* ]] || folder=
  local file=$folder$gantry_output
  [[ ! $file -ef $1 ]] || fail "the trace would overwrite $1"
  [[ -d ${file%/*}/ && ! -d $file ]] || fail "cannot write the trace to $file"
  [[ $gantry_output == *%p* || (-e $file && ! -f $file) ]] || is_one_of_several_ranks || is_being_traced "$file" ||
    { echo '{"traceEvents":[]}' >"$file"; } 2>/dev/null || fail "cannot write the trace to $file"
  export_trace "$folder" "$gantry_output"
}

command_trace() { launch trace "$@"; }

command_check() {
  export GANTRY_CHECK=on
  launch check "$@"
}

command_record() { launch record "$@"; }

start_record() {
  local file=$gantry_output
  [[ $file == /* ]] || file=${PWD%/}/$file
  [[ ! $file -ef $1 ]] || fail "the recording would overwrite $1"
  [[ -d ${file%/*}/ && -w ${file%/*}/ && (! -e $file || -f $file) ]] || fail "cannot write the recording to $file"
  export GANTRY_RECORD=$file
}

command_replay() {
  local teams='' repeats=10 device=0 files=() count='[1-9][0-9]{0,6}'
  while (($#)); do
    case $1 in
      --teams) teams=${2// /}; [[ $teams =~ ^$count(,$count)*$ ]] || misuse "--teams needs numbers above 0, separated by commas" ;;
      --repeat) repeats=${2:-}; [[ $repeats =~ ^$count$ ]] || misuse "--repeat needs a number above 0" ;;
      --device) device=${2:-}; [[ $device =~ ^(0|$count)$ ]] || misuse "--device needs a device's number" ;;
      --bundle) add_bundle "${2:-}" ;;
      --) files+=("${@:2}") && break ;;
      -*) misuse "replay has no option $1" ;;
      *) files+=("$1") && shift && continue ;;
    esac
    shift 2
  done
  ((${#files[@]} == 1)) || misuse "replay needs one file"
  ensure_built
  choose_jdk_and_cache
  library_path
  unset GANTRY_RECORD
  LD_LIBRARY_PATH=$gantry_result exec_program "$gantry_home/libexec/replay" "${files[0]}" "$device" "$teams" "$repeats"
}

# take_check_file OPTION FILE: the program may change its folder before the checker starts.
take_check_file() {
  [[ -n $2 ]] || misuse "$1 needs a file"
  local file=$2
  [[ $file == /* ]] || file=${PWD%/}/$file
  if [[ $1 == --suppress ]]; then
    [[ -r $file && ! -d $file ]] || fail "cannot read the suppressions in $2"
    export GANTRY_CHECK_SUPPRESSIONS=$file
  else
    [[ -d ${file%/*}/ && ! -d $file ]] || fail "cannot write the findings to $2"
    export GANTRY_CHECK_SARIF=$file
  fi
}

# A program that never offloads leaves this empty report.
start_sarif() {
  [[ ! $GANTRY_CHECK_SARIF -ef $1 ]] || fail "the findings would overwrite $1"
  [[ $GANTRY_CHECK_SARIF == *%p* ]] || is_one_of_several_ranks ||
    { echo '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"gantry check"}},"results":[]}]}' >"$GANTRY_CHECK_SARIF"; } 2>/dev/null ||
    fail "cannot write the findings to $GANTRY_CHECK_SARIF"
}

# start_outputs PROGRAM
start_outputs() {
  [[ $gantry_verb != trace ]] || start_trace "$1"
  [[ $gantry_verb != record ]] || start_record "$1"
  [[ $gantry_verb != check || -z ${GANTRY_CHECK_SARIF:-} ]] || start_sarif "$1"
}
