// Kernels are called as each generation of clang expects, and unknown versions are refused by name.
// LIB: -DAS_LIBRARY -fno-openmp
// RUN:
// RUN: arguments => 1 gantry: error: .*kernel arguments of version 9.*OL_ERRC_UNSUPPORTED.
// RUN: requires => 1 gantry: error: .*'requires unified_shared_memory' appears in some .* but not in all.*
// RUN: entries => 1 gantry: error: .*offload entries have version 2.*
// HOST-DEVICE: it makes its own images.
#ifdef AS_LIBRARY
__asm__(".ident \"clang version 23.1.0\"");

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
void __tgt_target_data_update(long, int, void **, void **, long *, long *);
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
  static struct entry clauses[] = {{0, 1, 1, 0x10, NULL, "", 0, 8, NULL},
                                   {0, 1, 1, 0x10, NULL, "", 0, 1, NULL}};
  if (SCENARIO("requires"))
    register_image(bytes, size, clauses, 2);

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

  // grid[1:2:2][1:2] as clang 23 describes it: bounds in bytes, and an element as a run of bytes.
  int grid[4][4] = {0};
  long dimensions[] = {16, 2, 32, 4, 2, 4, 0, 4, 1}, rank[] = {3}, strided[] = {FROM | 1L << 44};
#pragma omp target enter data map(to : grid)
  omp_target_memset(omp_get_mapped_ptr(grid, 0), 1, sizeof grid, 0);
  __tgt_target_data_update(0, 1, (void *[]){grid}, (void *[]){dimensions}, rank, strided);
  for (int at = 0; at < 16; at++)
    WANT(grid[at / 4][at % 4] != 0, 0x6060 >> at & 1);
  return verdict();
}
#endif
