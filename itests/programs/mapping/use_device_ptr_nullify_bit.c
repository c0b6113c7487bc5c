// With the FB_NULLIFY bit a failed pointer lookup yields null (a direct call: clang 22 has no
// fb_nullify modifier).
#include "check.h"

void __tgt_target_data_begin_mapper(void *, long, int, void **, void **, long *, long *, void **,
                                    void **);
enum { RETURN_PARAM = 0x40, FB_NULLIFY = 0x8000 };

int main(void) {
  int host = 1;
#pragma omp target map(from : host)
  host = omp_is_initial_device();
  WANT(host, 0);
  int mapped[2] = {0}, loose[2] = {0};
#pragma omp target enter data map(to : mapped)
  void *bases[] = {mapped, loose}, *begins[] = {mapped, loose};
  long sizes[] = {0, 0}, types[] = {RETURN_PARAM | FB_NULLIFY, RETURN_PARAM | FB_NULLIFY};
  __tgt_target_data_begin_mapper(NULL, 0, 2, bases, begins, sizes, types, NULL, NULL);
  WANT(bases[0] == omp_get_mapped_ptr(mapped, 0), 1);
  WANT(bases[1] == NULL, 1);
  return verdict();
}
