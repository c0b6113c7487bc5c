// Ordinary constructs and routines, whose events LLVM reports rightly.
#include <omp.h>

int counter;
#pragma omp declare target(counter)

int main(void) {
  double a[10] = {0}, b[20] = {0}, c[300] = {0}, *p = b;
  struct {
    int length;
    double *values;
  } row = {10, a};
#pragma omp target
  counter++;
#pragma omp target map(to : a) map(from : b) map(c)
  b[0] = c[0] = a[0];
#pragma omp target data map(to : a) map(from : p[0 : 20])
  {
#pragma omp target teams distribute parallel for num_teams(2)
    for (int index = 0; index < 10; index++)
      p[index] = a[index];
#pragma omp target update from(a[2 : 3]) to(counter)
#pragma omp target map(always, tofrom : a)
    a[0] = 1;
  }
#pragma omp target enter data map(alloc : c) device(1)
#pragma omp target exit data map(delete : c) device(1)
#pragma omp target firstprivate(c)
  counter = c[1];
#pragma omp target map(to : row, row.values[0 : 10])
  counter = row.values[0];

  int host = omp_get_initial_device();
  void *first = omp_target_alloc(sizeof a, 0);
  omp_target_memcpy(first, a, sizeof a, 0, 0, 0, host);
  omp_target_memcpy(a, first, 16, 0, 8, host, 0);
  omp_target_associate_ptr(a, first, sizeof a, 0, 0);
  omp_target_disassociate_ptr(a, 0);
  omp_target_free(first, 0);
}
