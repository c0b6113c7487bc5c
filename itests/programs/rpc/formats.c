// A GPU's printf gives the host's text, and its ways to end the program work.
// GPU-ONLY
// FLAGS: -Wno-format -Wno-format-truncation
// RUN:
// RUN: write_back => 1 gantry: error: device 0: kernel \S+: the handler \S+LibcHandler failed on opcode .*: printf refuses %hn: a kernel's format may not write to memory .*
// RUN: numbered => 1 gantry: error: .*printf refuses %1\$d: numbered arguments .*
// RUN: wide => 1 gantry: error: .*a length of 2000\d+ bytes is corrupt, or takes the call beyond the 1073741824 that GANTRY_RPC_MAX_BYTES allows .*
// RUN: null => 1 gantry: error: .*the stream is null .*
// RUN: exit => 42 host, device
// RUN: abort => 134 host, device
// RUN: assert => 134 (?s)host, (\S*formats.c:\d+: int main\(int, char \*\*\): Assertion `index < 3' failed.\n?)+
#include "check.h"
#include <assert.h>
#include <limits.h>

enum { ROOM = 700, CASES = 12 };

#pragma omp begin declare target
static void format_all(char texts[CASES][ROOM], int lengths[CASES], const char *unterminated) {
  int at = 0;
#define FORMAT(...) lengths[at] = snprintf(texts[at], ROOM, __VA_ARGS__), at++
  FORMAT("%d %5i %-5u| %+d % d %05d %x %#X %#o", INT_MIN, 12, 3u, 4, 5, -6, 255, 255, 8);
  FORMAT("%hhd %hu %ld %llx %zu %jd %td", 300, 70000, LONG_MIN, ~0ULL, (size_t)1 << 40, -1L, 5L);
  FORMAT("%d %f %d %e %c %g %a %G", 1, 0.1, 2, -1e300, 'c', 1e-5, 0.75, 1e20);
  FORMAT("%f|%.200f", 1.7e308, 1e-3);
  FORMAT("%f %f %5.1f %#.0f", __builtin_inf(), __builtin_nan(""), -0.0, 3.0);
  FORMAT("%*d|%-*d|%*d|%.*f|%.*f|%.s|", 4, 1, 4, 2, -4, 3, 1, 2.25, -1, 2.25, "gone");
  FORMAT("%s|%10s|%-10s|%.2s|%s|%s", "one", "two", "three", "four", "", (char *)0);
  FORMAT("%.4s|%.*s", unterminated, 3, unterminated + 1);
  FORMAT("%p %p %% 100%%d \xC3\xA9 %y", (void *)0x1234, (void *)0);
  FORMAT("%s", "a %n and a %s in an argument are only text");
  lengths[at] = snprintf(texts[at], 4, "%d", 123456), at++;
  lengths[at] = snprintf(NULL, 0, "%600d", 1) + sprintf(texts[at], "%c%c", 0, 'a');
}
#pragma omp end declare target

static void left_out(void) { fputs("an exit handler ran", stderr); }

int main(int argc, char **argv) {
  static char ours[CASES][ROOM], theirs[CASES][ROOM];
  int our_lengths[CASES], their_lengths[CASES];
  int scenario = 0;
  const char *names[] = {"write_back", "numbered", "wide", "null", "exit", "abort", "assert"};
  for (int index = 0; index < 7; index++)
    scenario = SCENARIO(names[index]) ? index + 1 : scenario;
  if (scenario >= 5) {
    setvbuf(stderr, NULL, _IOFBF, 1000);
    fputs("host, ", stderr);
    offload(1);
    atexit(left_out);
  }
#pragma omp target teams distribute parallel for if (target : scenario)
  for (int index = 0; index < (scenario == 7 ? 500 : 1); index++) {
    short count;
    if (scenario == 5 || scenario == 6)
      fputs("device", stderr);
    if (scenario == 1)
      printf("%hn", &count);
    if (scenario == 2)
      printf("%1$d", 1);
    if (scenario == 3)
      printf("%*d", 2000000000, 1);
    if (scenario == 4)
      fputs("lost", (FILE *)(uintptr_t)index);
    if (scenario == 5)
      exit(42);
    if (scenario == 6)
      abort();
    assert(index < 3);
  }

  char letters[] = {'a', 'b', 'c', 'd'};
  format_all(theirs, their_lengths, letters);
#pragma omp target map(ours, our_lengths) map(to : letters)
  format_all(ours, our_lengths, letters);
  for (int at = 0; at < CASES; at++) {
    WANT(our_lengths[at], their_lengths[at]);
    if (memcmp(ours[at], theirs[at], ROOM) != 0)
      failures++, printf("got %s, want %s\n", ours[at], theirs[at]);
  }
  long wrong = 0;
#pragma omp target parallel for num_threads(40) reduction(+ : wrong)
  for (int lane = 0; lane < 40; lane++) {
    char text[8]; // LLVM's server prints rubbish if the lanes have different numbers of strings.
    wrong += snprintf(text, sizeof text, lane % 2 ? "%s%s" : "%s.", "ab", "c") != 3 ||
             text[0] != 'a' || text[2] != (lane % 2 ? 'c' : '.');
  }
  return verdict_of(!wrong);
}
