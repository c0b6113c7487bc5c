// Does enough for the runtime to read its settings, and shows what it chose.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  printf("%d devices\n", omp_get_num_devices());
#pragma omp target
  {
    void *volatile block = malloc(8);
    printf("hello from %s\n", omp_is_initial_device() || !block ? "the host" : "a device");
    free(block);
  }
}
