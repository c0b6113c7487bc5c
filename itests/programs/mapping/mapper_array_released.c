// An array mapped through a mapper that names only some members moves those members and is fully
// unmapped afterwards.
#include "check.h"

struct probe {
  int raw;
  int note;
  int scaled;
};
#pragma omp declare mapper(struct probe r) map(to : r.raw) map(from : r.scaled)

int main(void) {
  struct probe rows[6];
  int host = 1;
  for (int k = 0; k < 6; k++)
    rows[k] = (struct probe){k + 3, -7, 0};
#pragma omp target map(tofrom : rows) map(from : host)
  {
    host = omp_is_initial_device();
    for (int k = 0; k < 6; k++)
      rows[k].scaled = rows[k].raw * 5;
  }
  WANT(host, 0);
  int wrong = 0, left = 0;
  for (int k = 0; k < 6; k++) {
    wrong += rows[k].scaled != (k + 3) * 5 || rows[k].note != -7;
    left += omp_target_is_present(&rows[k].raw, omp_get_default_device()) != 0;
  }
  WANT(wrong, 0);
  WANT(left, 0);
  rows[5].raw = 100;
#pragma omp target map(tofrom : rows)
  rows[5].scaled = rows[5].raw * 5;
  WANT(rows[5].scaled, 500);
  return verdict();
}
