// LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS attaches even when pointer and pointee were already
// mapped.
// RUN: LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1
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
#pragma omp target enter data map(to : cursor[0 : 0])
  int attached = device_cursor() == omp_get_mapped_ptr(field, 0);
  WANT(omp_target_is_present(field, 0) != 0, 1);
  WANT(attached, 1);
  WANT(cursor == field, 1);
  return verdict();
}
