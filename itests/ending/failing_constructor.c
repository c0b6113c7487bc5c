// A library whose constructor offloads and exits, before the program that needs it has begun.
#include <stdlib.h>

__attribute__((constructor)) static void give_up(void) {
  int status = 0;
#pragma omp target map(status)
  status = 7;
  exit(status);
}
