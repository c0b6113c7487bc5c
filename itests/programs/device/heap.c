// Variables that other threads reach live in shared memory or on the heap, which is used again.
// GPU-ONLY
// RUN: LIBOMPTARGET_HEAP_SIZE=2097152
// RUN: LIBOMPTARGET_HEAP_SIZE=1M exhaust => 1 gantry: error: .*kernel \S+main_l\d+.*: the device heap has no room for 3000000 bytes; LIBOMPTARGET_HEAP_SIZE sets its size.*
// RUN: exhaust
#include "check.h"

#pragma omp begin declare target
// The optimiser cannot see what becomes of an address that passes through this.
static int *volatile escape;

static int fill_and_sum(int *cells, int count, int value) {
  escape = cells;
  for (int index = 0; index < count; index += 7)
    cells[index] = value;
  int wrong = 0;
  for (int index = 0; index < count; index += 7)
    wrong += cells[index] != value;
  return wrong;
}

static int use_locals(int value) {
  int small[3], medium[200], large[1500];
  return fill_and_sum(small, 3, value) + fill_and_sum(medium, 200, value) +
         fill_and_sum(large, 1500, value);
}
#pragma omp end declare target

// Together these take several times the heap.
static void every_thread(void) {
  int wrong = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(20) reduction(+ : wrong)
  for (int index = 0; index < 1500; index++)
    wrong += use_locals(index);
  WANT(wrong, 0);
}

static void team_variables(void) {
  enum { CELLS = 3000 };
  int wrong = 0;
#pragma omp target teams num_teams(9) thread_limit(96) reduction(+ : wrong)
  {
    int team = omp_get_team_num(), cells[CELLS];
    escape = cells;
#pragma omp parallel for
    for (int index = 0; index < CELLS; index++)
      cells[index] = team + index;
    for (int index = 0; index < CELLS; index += 11)
      wrong += cells[index] != team + index;
  }
  WANT(wrong, 0);
}

static void allocators(void) {
  int wrong = 0;
  char *kept;
#pragma omp target map(wrong) map(from : kept)
  {
    omp_alloctrait_t trait = {omp_atk_alignment, 512};
    omp_allocator_handle_t aligned = omp_init_allocator(omp_default_mem_space, 1, &trait);
    kept = omp_calloc(100, 1, aligned);
    wrong += (uintptr_t)kept % 512 || kept[99];
    kept[5] = 42;
    kept = omp_realloc(kept, 9000, omp_null_allocator, omp_null_allocator);
    wrong += (uintptr_t)kept % 512 || omp_alloc(1L << 40, omp_default_mem_alloc);
    omp_destroy_allocator(aligned);
  }
#pragma omp target map(wrong) is_device_ptr(kept)
  {
    wrong += kept[5] != 42;
    omp_free(kept, omp_null_allocator);
  }
  WANT(wrong, 0);
}

// The optimiser would like every thread to run what comes before the parallel region.
static void a_block_is_allocated_once_for_the_team(void) {
  uintptr_t seen[200];
#pragma omp target map(from : seen)
  {
    char *block = malloc(1000);
#pragma omp parallel for firstprivate(block)
    for (int index = 0; index < 200; index++)
      seen[index] = (uintptr_t)block;
  }
  for (int index = 0; index < 200; index++)
    WANT(seen[index], seen[0]);
}

int main(int argc, char **argv) {
  if (SCENARIO("exhaust")) {
    int wrong = 0;
#pragma omp target map(wrong)
    {
      int huge[750000];
      wrong = fill_and_sum(huge, 750000, 1);
    }
    return verdict_of(!wrong);
  }
  every_thread();
  team_variables();
  allocators();
  a_block_is_allocated_once_for_the_team();
  return verdict();
}
