// Constructs of every mode, with loops on both sides of each step of the launch policy.
#include "check.h"

static void clauses(void) {
  int shapes[4], teams = 9, threads = 40;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) map(shapes)
  for (int index = 0; index < 1; index++)
    shapes[0] = omp_get_num_teams(), shapes[1] = omp_get_num_threads();
#pragma omp target teams distribute parallel for map(shapes)
  for (int index = 0; index < 1000; index++)
    if (index == 0)
      shapes[2] = omp_get_num_teams(), shapes[3] = omp_get_num_threads();
  printf("%d of %d, then %d of %d\n", shapes[0], shapes[1], shapes[2], shapes[3]);
}

int main(int argc, char **argv) {
  if (SCENARIO("clauses"))
    return clauses(), verdict();
  static const int counts[] = {1, 33, 5000, 30000, 102401, 409601};
  for (unsigned each = 0; each < sizeof counts / sizeof *counts; each++) {
    int count = counts[each], few = count % 4000, threads = 40 + each;
#pragma omp target teams distribute parallel for
    for (int index = 0; index < count; index++)
      ;
#pragma omp target teams distribute parallel for thread_limit(threads)
    for (int index = 0; index < few; index++)
      ;
#pragma omp target teams distribute
    for (int index = 0; index <= few % 100; index++)
      ;
#pragma omp target teams num_teams(3) thread_limit(threads)
    omp_set_num_threads(2);
  }
#pragma omp target
  ;
#pragma omp target parallel
  ;
  if (!getenv("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT")) { // LLVM would start 2^31 teams.
#pragma omp target teams
    ;
  }
#pragma omp target teams num_teams(2) thread_limit(90)
  omp_set_num_threads(2);
  return verdict();
}
