// Spreads tasks over every device, with a host thread for each, and compares that with one device.
// The kernels wait instead of computing, so this shows overlap on a machine of any size.
//
//     mpiexec -n 1 gantry run farm.c : -n 2 gantry serve
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

enum { TASKS_PER_DEVICE = 40, TASK_MICROSECONDS = 20000, LENGTH = 1024 };

static int run_task(int device, int task) {
  double values[LENGTH];
  for (int index = 0; index < LENGTH; index++)
    values[index] = task;
#pragma omp target device(device) map(values)
  {
    usleep(TASK_MICROSECONDS);
    for (int index = 0; index < LENGTH; index++)
      values[index] += omp_get_device_num();
  }
  return values[LENGTH - 1] != task + device;
}

static double seconds_on(int devices, int tasks_each, int *wrong) {
  double start = omp_get_wtime();
#pragma omp parallel num_threads(devices) reduction(+ : wrong[0])
  for (int task = 0; task < tasks_each; task++)
    *wrong += run_task(omp_get_thread_num(), task);
  return omp_get_wtime() - start;
}

int main(void) {
  int devices = omp_get_num_devices(), wrong = 0;
  if (devices == 0)
    return fputs("there are no devices\n", stderr), 1;
  seconds_on(devices, 1, &wrong); // Loads the code.
  double one = seconds_on(1, TASKS_PER_DEVICE, &wrong);
  double all = seconds_on(devices, TASKS_PER_DEVICE, &wrong);
  printf("%d tasks on one device take %.3f s, and %d on %d devices %.3f s: %.1f%% efficiency, %d "
         "wrong\n",
         TASKS_PER_DEVICE, one, devices * TASKS_PER_DEVICE, devices, all, 100 * one / all, wrong);
  return wrong != 0;
}
