// The optional messages: each setting shows its own, and nothing else.
// RUN: LIBOMPTARGET_INFO=16 => 0 gantry: Kernel: .*messages.c:\d+:\d+: device 0: launching __omp_offloading_\w+
// RUN: LIBOMPTARGET_INFO=0x20 => 0 gantry: DataTransfer: .*copying 'data' \(40 bytes at 0x\w+\) to the device at 0x\w+
// RUN: LIBOMPTARGET_INFO=1 => 0 gantry: KernelArgs: .*\n  tofrom 'data' \(40 bytes at 0x\w+\), implicit
// RUN: LIBOMPTARGET_DEBUG=mappingchanged => 0 gantry: MappingChanged: .*mapped 'data' .*count 1
// RUN: LIBOMPTARGET_DEBUG=Module,Mapping:2 => 0 gantry: Module: .*loaded.*\n(gantry: Mapping: .* 1 entries\n  'data' .*type 0x\w+\n?){3}
// NOT-CLANG-23: it passes one more entry, which the log counts.
// RUN: LIBOMPTARGET_DEBUG=All => 0 (?s)(?!.*DumpTable).*gantry: Init: .*gantry: Kernel: .*
// RUN: LIBOMPTARGET_DEBUG=1,DumpTable => 0 (?s).*gantry: DumpTable: .*
// RUN: LIBOMPTARGET_DEBUG=Kernal => 0 gantry: warning: LIBOMPTARGET_DEBUG: ignoring \[Kernal\].*
// RUN: LIBOMPTARGET_DEBUG=0
// RUN: flag => 0 gantry: Kernel: .*launching.*
// RUN: dump => 0 gantry: info: device 0: 1 mappings\n  the mapping of 'data' \(40 bytes .* made at .*messages.c:\d+:\d+, .*count 1(\ngantry: info: device \d: 0 mappings){3}
// RUN: LIBOMPTARGET_DEBUG=Kernel GANTRY_LOG_FILE=run.log GANTRY_LOG_LIMIT=4K file
// HOST-DEVICE: it knows the whole text of each message.
#include "check.h"

void __tgt_set_info_flag(unsigned);
void ompx_dump_mapping_tables(void);

static void check_log_file(void) {
#pragma omp parallel num_threads(4)
  offload(100);
  char line[1024];
  long bytes = 0, lines = 0, whole = 0;
  FILE *log = fopen("run.log", "r");
  for (; fgets(line, sizeof line, log); lines++, bytes += strlen(line))
    whole += strncmp(line, "gantry: ", 8) == 0 && !strstr(line + 1, "gantry: ");
  WANT(bytes > 3000 && bytes <= 4096 && whole == lines && strstr(line, "GANTRY_LOG_LIMIT"), 1);
  unlink("run.log");
}

int main(int argc, char **argv) {
  int data[10] = {0};
#pragma omp target enter data map(to : data)
  if (SCENARIO("flag"))
    __tgt_set_info_flag(0x10);
#pragma omp target
  data[0] = 1;
  if (SCENARIO("dump"))
    ompx_dump_mapping_tables();
  if (SCENARIO("file"))
    check_log_file();
  return verdict();
}
