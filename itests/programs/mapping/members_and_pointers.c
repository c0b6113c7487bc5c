// Structure members, attached pointers, firstprivate and device addresses.
#include "check.h"

struct record {
  char tag;
  int unmapped[50];
  int count;
  double *values;
  _Alignas(64) long total;
};

int main(void) {
  double values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  struct record record = {.count = 4, .values = values};
  uintptr_t total_address = 1;
#pragma omp target map(record.count, record.values, record.values[2 : 4], record.total,            \
                           total_address)
  {
    for (int index = 2; index < 2 + record.count; index++)
      record.total += record.values[index]++;
    total_address = (uintptr_t)&record.total;
  }
  WANT(record.total, 18);
  WANT(record.values, values);
  WANT(values[1] * 100 + values[2] * 10 + values[6], 247);
  WANT(total_address % 64, 0);

#pragma omp target data map(to : record, record.values[0 : 8])
  {
    record.count = 7;
#pragma omp target update to(record)
#pragma omp target
    record.values[record.count] = record.total = -1;
#pragma omp target update from(record)
    WANT(record.values, values);
    WANT(record.total, -1);
    WANT(values[7], 8);
    double *pointer = values, seen = 0;
#pragma omp target data use_device_ptr(pointer)
    {
      WANT(pointer, omp_get_mapped_ptr(values, 0));
#pragma omp target is_device_ptr(pointer) map(from : seen)
      seen = pointer[7];
    }
    WANT(seen, -1);
  }

  int large[1000] = {[999] = 5}, small[2] = {6}, sum = 0, *unmapped = small;
  uintptr_t kept = 0;
#pragma omp target firstprivate(large, small) map(from : sum, kept)
  {
    sum = large[999]++ + small[0]++;
    kept = (uintptr_t)unmapped;
  }
  WANT(sum * 100 + large[999] * 10 + small[0], 1156);
  WANT(kept, small);

  static _Alignas(16384) char aligned[16384];
#pragma omp target data map(aligned)
  WANT((uintptr_t)omp_get_mapped_ptr(aligned, 0) % 16384, 0);
  return verdict();
}
