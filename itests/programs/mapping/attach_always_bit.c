// An ATTACH entry with the ALWAYS bit attaches even when nothing is new (a direct call: clang 22
// has no attach modifier).
#include "check.h"

static int field[5], *cursor;

// The value that the device copy of cursor holds.
static int *device_cursor(void) {
  int *value = NULL;
  omp_target_memcpy(&value, omp_get_mapped_ptr(&cursor, 0), sizeof value, 0, 0,
                    omp_get_initial_device(), 0);
  return value;
}

int main(void) {
  int host = 1;
#pragma omp target map(from : host)
  host = omp_is_initial_device();
  WANT(host, 0);
#pragma omp target enter data map(to : cursor)
#pragma omp target enter data map(to : field)
  cursor = field;
  void __tgt_target_data_begin_mapper(void *, long, int, void **, void **, long *, long *, void **,
                                      void **);
  enum { ALWAYS = 0x4, ATTACH = 0x4000 };
  void *bases[] = {&cursor}, *begins[] = {field};
  long sizes[] = {sizeof cursor}, types[] = {ATTACH | ALWAYS};
  __tgt_target_data_begin_mapper(NULL, 0, 1, bases, begins, sizes, types, NULL, NULL);
  int attached = device_cursor() == omp_get_mapped_ptr(field, 0);
  WANT(omp_target_is_present(field, 0) != 0, 1);
  WANT(attached, 1);
  WANT(cursor == field, 1);
  return verdict();
}
