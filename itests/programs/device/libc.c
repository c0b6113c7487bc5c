// The string, memory and complex functions give the host's results.
// FLAGS: -lm -fno-builtin
// DEVICE-RUNTIME
#include "check.h"
#include <complex.h>
#include <math.h>
#include <strings.h>

enum { ROOM = 600 };

struct record {
  int count, lines[ROOM];
  double values[ROOM], tolerances[ROOM];
};

#pragma omp begin declare target
static void add(struct record *record, int line, double value, double tolerance) {
  record->lines[record->count] = line;
  record->values[record->count] = value;
  record->tolerances[record->count++] = tolerance;
}

static void add_complex(struct record *record, int line, double complex z, double precision) {
  add(record, line, creal(z), precision * cabs(z));
  add(record, line, cimag(z), precision * cabs(z));
}

static int sign(int order) { return (order > 0) - (order < 0); }

static long hash(const char *bytes, int count) {
  long sum = 0;
  while (count--)
    sum = (sum * 131 + bytes[count]) % 1000003;
  return sum;
}

#define NOTE(value) add(record, __LINE__, value, 0)
#define NOTE_PLACE(found)                                                                          \
  NOTE(({                                                                                          \
    const char *at = found;                                                                        \
    at ? at - text : -1;                                                                           \
  }))
#define NOTE_CHANGE(call) (NOTE((char *)call - room), NOTE(hash(room, sizeof room)))

static void use_text(struct record *record, const char *text, const char *other) {
  char room[40] = "...................", *rest;
  size_t length = strlen(text);
  NOTE(length), NOTE(strnlen(text, 3)), NOTE(strspn(text, other)), NOTE(strcspn(text, other));
  NOTE(sign(strcmp(text, other))), NOTE(sign(strncmp(text, other, 2)));
  NOTE(sign(strcasecmp(text, other))), NOTE(sign(memcmp(text, other, 1)));
  NOTE_PLACE(strchr(text, 'b')), NOTE_PLACE(strrchr(text, 'b')), NOTE_PLACE(strchr(text, 0));
  NOTE_PLACE(strstr(text, other)), NOTE_PLACE(strpbrk(text, other));
  NOTE_PLACE(memchr(text, 'c', length));
  NOTE_CHANGE(strncpy(room, text, 12)), NOTE_CHANGE(strcpy(room, other));
  NOTE_CHANGE(strcat(room, text)), NOTE_CHANGE(strncat(room, other, 1));
  NOTE_CHANGE(memmove(room + 1, room, length)), NOTE_CHANGE(memset(room + 30, 'x', length / 2));
  NOTE_CHANGE(memcpy(room, text, length)), NOTE_CHANGE(stpcpy(room, text));
  for (char *word = strtok_r(room, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
    NOTE_CHANGE(word);
}

static void use_memory(struct record *record, const char *text) {
  char *dirty = memset(malloc(300), 1, 300);
  NOTE(hash(dirty, 300));
  free(dirty);
  char *zeros = calloc(100, 3), *copy = strdup(text), *aligned = aligned_alloc(256, 256);
  NOTE(hash(zeros, 300)), NOTE((uintptr_t)aligned % 256);
  copy = realloc(copy, 5000);
  NOTE(hash(copy, strlen(text) + 1));
  free(zeros), free(copy), free(aligned);
}

#define NOTE_BOTH(name, ...)                                                                       \
  add_complex(record, __LINE__, name(__VA_ARGS__), 1e-14),                                         \
      add_complex(record, __LINE__, name##f(__VA_ARGS__), 1e-5)

static void use_numbers(struct record *record, double complex z, double complex w) {
  NOTE_BOTH(cabs, z), NOTE_BOTH(carg, z), NOTE_BOTH(conj, z), NOTE_BOTH(cproj, z);
  NOTE_BOTH(cexp, z), NOTE_BOTH(clog, z), NOTE_BOTH(csqrt, z), NOTE_BOTH(cpow, z, w);
  NOTE_BOTH(csin, z), NOTE_BOTH(ccos, z), NOTE_BOTH(ctan, z);
  NOTE_BOTH(csinh, z), NOTE_BOTH(ccosh, z), NOTE_BOTH(ctanh, z);
  NOTE_BOTH(casin, z), NOTE_BOTH(cacos, z), NOTE_BOTH(catan, z);
  NOTE_BOTH(casinh, z), NOTE_BOTH(cacosh, z), NOTE_BOTH(catanh, z);
  add_complex(record, __LINE__, z * w / (z + w), 1e-14);
  add_complex(record, __LINE__, (float complex)z / (float complex)w, 1e-5);
  // As builtins, these reach the back end as LLVM's intrinsics.
  double x = cimag(w);
  NOTE_BOTH(__builtin_sin, x), NOTE_BOTH(__builtin_tan, x), NOTE_BOTH(__builtin_exp, x);
  NOTE_BOTH(__builtin_log10, x), NOTE_BOTH(__builtin_pow, x, 1.5),
      NOTE_BOTH(__builtin_lround, 9 * x);
}

static void compute(struct record *record, int one) {
  use_text(record, "abcb, ab,,c", "ab");
  use_text(record, "Ab\xE9", "aB\x01");
  use_text(record, "", "b");
  use_memory(record, "kept");
  use_numbers(record, 0.5 - 1.25 * one * I, 1.5 + 0.75 * I);
  use_numbers(record, __builtin_complex(-3.0 * one, -0.0), -1 + 0.25 * I);
}
#pragma omp end declare target

int main(int argc, char **argv) {
  static struct record host, device;
  (void)argv;
  compute(&host, argc);
#pragma omp target map(device)
  compute(&device, argc);
  WANT(device.count, host.count);
  for (int at = 0; at < host.count; at++)
    if (!(fabs(device.values[at] - host.values[at]) <= host.tolerances[at])) {
      printf("line %d: %.17g, not %.17g\n", host.lines[at], device.values[at], host.values[at]);
      failures++;
    }
  return verdict();
}
