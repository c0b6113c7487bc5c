// Naming one pointer-based section twice on a construct keeps the device pointer attached and
// copies back once.
// FLAGS: -fopenmp-version=60
#include "check.h"

struct queue {
  int *slots;
  int used;
};

int main(void) {
  int slots[12] = {0}, host = 1;
  struct queue q = {slots, 0};
  uintptr_t seen = 0;
#pragma omp target map(tofrom : q, q.slots[0 : 12]) map(tofrom : q, q.slots[0 : 12])               \
    map(from : host, seen)
  {
    host = omp_is_initial_device();
    seen = (uintptr_t)q.slots;
    q.slots[11] = 64;
    q.used = 1;
  }
  WANT(host, 0);
  WANT(seen != (uintptr_t)slots, 1);
  WANT(slots[11], 64);
  WANT(q.used, 1);
  WANT(q.slots == slots, 1);
  WANT(omp_target_is_present(slots, 0), 0);
  return verdict();
}
