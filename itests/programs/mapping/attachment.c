// A mapped pointer is attached if its pointee is new, or if that is forced, and otherwise not.
// RUN: new_pointee
// RUN: neither_new
// RUN: always_bit
// RUN: LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 forced
#include "abi.h"

static int field[5], *cursor;

int main(int argc, char **argv) {
#pragma omp target enter data map(to : cursor)
#pragma omp target enter data map(to : field) if (!SCENARIO("new_pointee"))
  cursor = field;
  if (SCENARIO("always_bit")) {
    // clang 22 has no attach modifier.
    __tgt_target_data_begin_mapper(NULL, 0, 1, (void *[]){&cursor}, (void *[]){field},
                                   (long[]){sizeof cursor}, (long[]){ATTACH | ALWAYS}, NULL, NULL);
  } else {
#pragma omp target enter data map(to : cursor[0 : 5])
  }
  int *on_device = NULL;
  WANT(omp_target_memcpy(&on_device, omp_get_mapped_ptr(&cursor, 0), sizeof on_device, 0, 0, -1, 0),
       0);
  WANT(omp_target_is_present(field, 0), 1);
  WANT(on_device == omp_get_mapped_ptr(field, 0), !SCENARIO("neither_new"));
  WANT(cursor, field);
  return verdict();
}
