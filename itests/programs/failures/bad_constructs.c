// A construct that cannot be honoured ends the program with one message that names the cause.
// RUN: present => 1 gantry: error: .*bad_constructs.c:\d+:\d+: device 0: 'data' \(400 bytes at 0x\w+\) has the 'present' modifier.*OL_ERRC_NOT_FOUND.
// RUN: present_from_mapper => 1 gantry: error: .*'span.*' .*'present' modifier.*
// RUN: update => 1 gantry: error: .*'data' .*'present' modifier.*
// RUN: grow => 1 gantry: error: .*cannot map 'data\[0:60\]' \(240 bytes.* beyond the mapping of 'data\[0:50\]' \(200 bytes.* made at .*bad_constructs.c:\d+.*
// RUN: negative => 1 gantry: error: .*'pointer\[0:length\]' \(-4 bytes.*the size is impossible.*
// RUN: huge => 1 gantry: error: .*cannot map 'pointer\[0:length\]' .*OUT_OF_RESOURCES.*
// RUN: null => 1 gantry: error: .*the pointer is null.*
// FOUR-RUN: device => 1 gantry: error: .*bad_constructs.c:\d+:\d+: there is no device 17: the devices are 0 to 3, and the host is 4.*
// RUN: threads => 1 gantry: error: .*there is no device 17.*
// RUN: partial => 0 gantry: warning: .*ignoring 'data' .* beyond the mapping of 'data\[0:50\]'.*
// HOST-RUN: GANTRY_HOST_DEVICES=many => 1 gantry: error: GANTRY_HOST_DEVICES is 'many', but must be a whole number from 0 to 64.*
// HOST-RUN: GANTRY_JAVA_HOME=/nowhere => 1 gantry: error: there is no JDK at /nowhere; set GANTRY_JAVA_HOME.*
// HOST-RUN: GANTRY_JVM_OPTIONS=-Xmx1k => 1 gantry: error: cannot start the JVM of .*heap.*
// DOUBLE: GPU_DOUBLE_DEVICES=4
#include "check.h"

struct span {
  int *first;
};
#pragma omp declare mapper(struct span span) map(span.first) map(present, alloc : span.first[0 : 8])

int main(int argc, char **argv) {
  int data[100] = {0}, *pointer = SCENARIO("null") ? NULL : data;
  struct span span = {data};
  long length = SCENARIO("negative") ? -1 : SCENARIO("huge") ? 1L << 45 : 1;
  puts("output before the failure is kept");
#pragma omp target enter data map(present, to : data) if (SCENARIO("present"))
#pragma omp target enter data map(to : span.first)
#pragma omp target enter data map(alloc : data) map(to : span) if (SCENARIO("present_from_mapper"))
#pragma omp target update to(present : data) if (SCENARIO("update"))
#pragma omp target data map(alloc : pointer[0 : length])
  {
  }
#pragma omp target enter data map(to : data[0 : 50])
#pragma omp target enter data map(to : data[0 : 60]) if (SCENARIO("grow"))
#pragma omp target update to(data) if (SCENARIO("partial"))
#pragma omp parallel num_threads(SCENARIO("threads") ? 4 : 1)
#pragma omp target device(SCENARIO("device") || SCENARIO("threads") ? 17 : 0)
  {
  }
  return verdict();
}
