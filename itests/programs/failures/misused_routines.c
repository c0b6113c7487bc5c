// A misused routine says why, fails, and changes nothing.
// RUN: double_free => 0 gantry: error: omp_target_free: ignoring .* was freed before.*
// FOUR-RUN: wrong_device => 0 gantry: error: omp_target_free: ignoring .* on device 1: it was allocated on device 0.*
// RUN: on_host => 0 gantry: error: omp_target_free: ignoring .* on the host.*
// RUN: past_end => 0 gantry: error: omp_target_memcpy: device 0: 8 bytes at offset 57 .* past the end .*64 bytes.*
// RUN: async_past_end => 0 gantry: error: .*past the end.*
// RUN: rectangle => 0 gantry: error: .*past the end.*
// RUN: memset => 0 gantry: error: omp_target_memset: .*past the end.*
// RUN: size => 0 gantry: error: omp_target_alloc: a size of 18446744073709551615 bytes is impossible.*
// RUN: device => 0 gantry: error: omp_target_alloc: there is no device 9.*
// RUN: OMP_TARGET_OFFLOAD=mandatory device => 1 gantry: error: omp_target_alloc: there is no device 9.*
// RUN: replay => 0 gantry: error: __tgt_activate_record_replay: there is no device 99.*
// DOUBLE: GPU_DOUBLE_DEVICES=4
#include "check.h"

int __tgt_activate_record_replay(long, size_t, void *, int, int, size_t *);

int main(int argc, char **argv) {
  char source[128], seen[64], *block = omp_target_alloc(64, 0), *other = omp_target_alloc(64, 0);
  size_t volume[] = {2, 8}, zeros[] = {0, 0}, extents[] = {2, 64};
  memset(source, 1, sizeof source);
  omp_target_memset(block, 7, 64, 0);
  omp_target_free(other, 0);
  if (SCENARIO("double_free"))
    omp_target_free(other, 0);
  if (SCENARIO("wrong_device") || SCENARIO("on_host"))
    omp_target_free(block, SCENARIO("on_host") ? -1 : 1);
  if (SCENARIO("past_end"))
    WANT(omp_target_memcpy(block, source, 8, 57, 0, 0, -1) != 0, 1);
  if (SCENARIO("async_past_end"))
    WANT(omp_target_memcpy_async(block, source, 65, 0, 0, 0, -1, 0, NULL) != 0, 1);
  if (SCENARIO("rectangle"))
    WANT(omp_target_memcpy_rect(block, source, 1, 2, volume, zeros, zeros, extents, extents, 0,
                                -1) != 0,
         1);
  if (SCENARIO("memset"))
    WANT(omp_target_memset(block + 1, 0, 64, 0), NULL);
  if (SCENARIO("size") || SCENARIO("device"))
    WANT(SCENARIO("size") ? omp_target_alloc(-1, 0) : omp_target_alloc(8, 9), NULL);
  if (SCENARIO("replay"))
    WANT(__tgt_activate_record_replay(99, 0, NULL, 1, 0, volume) != 0, 1);
  char *first = omp_target_alloc(64, 0), *second = omp_target_alloc(64, 0);
  WANT(first != second && first != block && second != block, 1);
  WANT(omp_target_memcpy(seen, block, 64, 0, 0, -1, 0), 0);
  WANT(seen[0] == 7 && memcmp(seen, seen + 1, 63) == 0, 1);
  return verdict();
}
