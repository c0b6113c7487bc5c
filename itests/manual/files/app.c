// The reader's own program: it adds on each device. With an argument, it then waits for a line.
#include <omp.h>
#include <stdio.h>

static int add_on(int device) {
  int values[100], sum = 0, on_host = 1;
  for (int index = 0; index < 100; index++)
    values[index] = index;
#pragma omp target device(device) map(to : values) map(sum) map(from : on_host)
  {
    on_host = omp_is_initial_device();
#pragma omp parallel for reduction(+ : sum)
    for (int index = 0; index < 100; index++)
      sum += values[index];
  }
  return !on_host && sum == 4950;
}

int main(int argc, char **argv) {
  (void)argv;
  for (int device = 0; device < omp_get_num_devices(); device++) {
    if (!add_on(device))
      return 1;
    if (argc > 1 && device == 0 && (puts("waiting") < 0 || fflush(stdout) || getchar() != '\n'))
      return 1;
    printf("The sum is right on %s\n", omp_get_uid_from_device(device));
  }
  return omp_get_num_devices() == 0;
}
