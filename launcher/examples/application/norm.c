// An ordinary OpenMP library, which knows nothing of Java:
//   clang-22 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -shared -fPIC norm.c -lm -o libnorm.so
#include <math.h>
#include <omp.h>

// Returns the length of a vector, or -1 if no device could be used.
double norm(const double *values, int count) {
  double sum = 0;
  int on_host = 1;
#pragma omp target map(from : on_host) nowait
  on_host = omp_is_initial_device();
#pragma omp target teams distribute parallel for map(to : values[0 : count]) reduction(+ : sum)
  for (int index = 0; index < count; index++)
    sum += values[index] * values[index];
#pragma omp taskwait
  return on_host || omp_get_num_devices() == 0 ? -1 : sqrt(sum);
}

// Keeps a vector on the device between calls.
void keep(const double *values, int count) {
#pragma omp target enter data map(to : values[0 : count])
}

void drop(const double *values, int count) {
#pragma omp target exit data map(delete : values[0 : count])
}
