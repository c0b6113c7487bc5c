// Kernels are called as each generation of clang expects, and unknown versions are refused by name.
// LIB: -DAS_LIBRARY -fno-openmp
// RUN:
// RUN: arguments => 1 gantry: error: .*kernel arguments of version 9.*OL_ERRC_UNSUPPORTED.
// RUN: entries => 1 gantry: error: .*offload entries have version 2.*
#ifdef AS_LIBRARY
void without_environment(long addend, long *sum) { *sum += addend; }

void clang_23(void **parameters) {
  **(long **)parameters[1] += *(long *)parameters[0] + *(long *)parameters[2];
}
#else
#include "abi.h"

struct extent {
  unsigned x, y, z;
};
int __tgt_target(long, void *, int, void **, void **, long *, long *);
int __tgt_target_teams_nowait_mapper(void *, long, void *, int, void **, void **, long *, long *,
                                     void **, void **, int, int, int, void *, int, void *);
void __tgt_target_data_begin(long, int, void **, void **, long *, long *);
void __tgt_target_data_end_nowait(long, int, void **, void **, long *, long *, int, void *, int,
                                  void *);
unsigned __llvmPushCallConfiguration(struct extent, struct extent, size_t, void *);
unsigned __llvmPopCallConfiguration(struct extent *, struct extent *, size_t *, void **);
unsigned llvmLaunchKernel(void *, struct extent, struct extent, void *, size_t, void *);

int main(int argc, char **argv) {
  static char old, new;
  static struct entry entries[] = {{0, 1, 1, 0, &old, "without_environment", 0, 0, NULL},
                                   {0, 1, 1, 0, &new, "clang_23", 0, 0, NULL}};
  entries[0].version += SCENARIO("entries");
  size_t size;
  char *bytes = read_library(argv[0], &size);
  register_image(bytes, size, entries, 2);

  long sum = 0, sizes[] = {8, 8, 0},
       types[] = {PARAMETER | LITERAL, PARAMETER | TO | FROM, PARAMETER | LITERAL};
  void *words[] = {(void *)5, &sum, NULL};
  struct kernel_arguments arguments = {.version = SCENARIO("arguments") ? 9 : 5,
                                       .count = 3,
                                       .bases = words,
                                       .begins = words,
                                       .sizes = sizes,
                                       .types = types};
  WANT(__tgt_target_kernel(NULL, 0, 1, 1, &new, &arguments), 0);
  WANT(sum, 5);

  __tgt_target_data_begin(0, 2, words, words, sizes, types);
  WANT(__tgt_target(0, &old, 2, words, words, sizes, types), 0);
  WANT(__tgt_target_teams_nowait_mapper(NULL, 0, &old, 2, words, words, sizes, types, NULL, NULL, 1,
                                        1, 0, NULL, 0, NULL),
       0);
  struct extent groups, threads;
  void *stream, *packed[] = {(void *)100, omp_get_mapped_ptr(&sum, 0)},
                *parameters[] = {(void *)sizeof packed, packed, NULL};
  __llvmPushCallConfiguration((struct extent){1, 0, 0}, (struct extent){1, 0, 0}, 0, NULL);
  __llvmPopCallConfiguration(&groups, &threads, &size, &stream);
  WANT(llvmLaunchKernel(&old, groups, threads, parameters, size, stream), 0);
  WANT(sum, 5);
  __tgt_target_data_end_nowait(0, 2, words, words, sizes, types, 0, NULL, 0, NULL);
  WANT(sum, 115);
  return verdict();
}
#endif
