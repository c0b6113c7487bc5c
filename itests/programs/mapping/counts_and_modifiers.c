// Reference counts, and what always, delete, close and ompx_hold do to them.
#include "check.h"

static int on_device(int *address) {
  int value = -1;
#pragma omp target map(present, alloc : address[0]) map(from : value)
  value = *address;
  return value;
}

int main(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
  x = 2;
#pragma omp target enter data map(to : x)
  WANT(on_device(&x), 1);
#pragma omp target enter data map(always, close, to : x)
  WANT(on_device(&x), 2);
  x = 3;
#pragma omp target exit data map(from : x)
  WANT(x, 3);
#pragma omp target exit data map(always, from : x)
  WANT(x, 2);
  x = 4;
#pragma omp target exit data map(from : x)
  WANT(x, 2);
  WANT(omp_target_is_present(&x, 0), 0);

#pragma omp target data map(ompx_hold, tofrom : x)
  {
#pragma omp target exit data map(delete : x)
    WANT(omp_target_is_present(&x, 0), 1);
#pragma omp target map(x)
    x = 9;
    WANT(x, 2);
  }
  WANT(x, 9);
  WANT(omp_target_is_present(&x, 0), 0);

  int array[100] = {0}, *low = array, *high = array + 40;
#pragma omp target map(to : low[0 : 60]) map(from : high[0 : 60])
  for (int index = 0; index < 60; index++)
    high[index] = &high[index] == &low[40 + index];
  WANT(array[40] + array[99], 2);

#pragma omp target data map(array[10 : 10])
#pragma omp target
  array[12] = 5;
  WANT(array[12], 5);
  return verdict();
}
