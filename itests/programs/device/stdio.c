// The C library on a device, as far as LLVM's own server has it too.
// DEVICE-RUNTIME
// OUTPUT: (?s)before\n7 -8 2\.50 x text\|  pad\|\nline\nabc\nafter\n(lane \d+ of (even|odd) x{70}\n){140}PASS\n
#include "check.h"
#include <gantry/rpc.h>

enum { THREADS = 70, LONG_TEXT = 70 };

static void keeps_its_order_with_the_host(void) {
  int counts[2];
  printf("before\n");
#pragma omp target map(from : counts)
  {
    char text[] = "text";
    counts[0] = printf("%d %ld %.2f %c %s|%*s|\n", 7, -8L, 2.5, 'x', text, 5, "pad");
    puts("line");
    putchar('a');
    fputs("b", stdout);
    counts[1] = fprintf(stdout, "%s\n", "c");
  }
  printf("after\n");
  WANT(counts[0], 24);
  WANT(counts[1], 2);
}

static void lanes_print_whole_lines_with_their_own_formats(void) {
  int total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int index = 0; index < 2 * THREADS; index++) {
    char tail[LONG_TEXT + 1] = {0};
    for (int at = 0; at < LONG_TEXT; at++)
      tail[at] = 'x';
    int count = index % 2 ? printf("lane %d of %s %s\n", index, "odd", tail)
                          : printf("lane %ld of %.4s %s\n", (long)index, "evenly", tail);
#pragma omp atomic
    total += count;
  }
  WANT(total, THREADS * (2 * (LONG_TEXT + 11) + 7) + 10 + 2 * 90 + 3 * 40);
}

static void files_are_written_and_read(void) {
  enum { BYTES = 1000 };
  char block[BYTES], line[16], mine[8] = {0};
  long results[16];
  FILE *hosts = tmpfile();
  // Another rank's processor has its own C library.
  uintptr_t shared = on_host_device() && on_remote_device() ? 0 : (uintptr_t)hosts;
#pragma omp target map(from : block, line, results)
  {
    long *result = results;
    for (int at = 0; at < BYTES; at++)
      block[at] = at % 101;
    FILE *file = fopen("first", "w");
    fprintf(file, "%d apples\n", 12);
    *result++ = fwrite(block, 10, BYTES / 10, file);
    *result++ = fflush(file) + fclose(file) + rename("first", "second");
    *result++ = fopen("first", "r") == NULL;
    file = fopen("second", "r");
    *result++ = fgets(line, sizeof line, file) == line;
    *result++ = ftell(file);
    *result++ = ungetc('!', file) == '!' && fgetc(file) == '!';
    *result++ = fseek(file, 11, SEEK_SET);
    *result++ = fread(block, 1, BYTES, file);
    *result++ = feof(file) != 0 && fgets(line, sizeof line, file) == NULL && fgetc(file) == EOF;
    *result++ = fputc('x', file) == EOF && ferror(file) != 0;
    rewind(file);
    *result++ = !feof(file) && !ferror(file) && fgetc(file) == '1';
    *result++ = fclose(file) + remove("second");
    *result++ = remove("second");
    *result++ = system("exit 3");
    if (shared)
      fputs("shared", (FILE *)shared);
  }
  long wanted[] = {100, 0, 1, 1, 10, 1, 0, BYTES - 1, 1, 1, 1, 0, -1, 3 << 8};
  for (size_t index = 0; index < sizeof wanted / sizeof *wanted; index++)
    WANT(100 * index + results[index], 100 * index + wanted[index]);
  WANT(strcmp(line, "12 apples\n"), 0);
  for (int at = 0; at < BYTES - 1; at++)
    WANT(block[at], (at + 1) % 101);
  rewind(hosts);
  WANT(fread(mine, 1, sizeof mine, hosts) == 6 && strcmp(mine, "shared") == 0, shared != 0);
}

static unsigned long long add_up(void *numbers) {
  return ((int *)numbers)[0] + ((int *)numbers)[39];
}

static void host_functions_are_called(void) {
  uintptr_t function = (uintptr_t)add_up;
  long wrong = 0;
#pragma omp target parallel for num_threads(THREADS) reduction(+ : wrong)
  for (int index = 0; index < THREADS; index++) {
    int numbers[40] = {index, [39] = 1000};
    wrong += gantry_host_call((typeof(&add_up))function, numbers, sizeof numbers) != 1000u + index;
  }
  WANT(wrong, 0);
}

int main(void) {
  keeps_its_order_with_the_host();
  lanes_print_whole_lines_with_their_own_formats();
  files_are_written_and_read();
  host_functions_are_called();
  return verdict();
}
