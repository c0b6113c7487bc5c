// flang's description of an array or scalar. ISO_Fortran_binding.h has the layout and the types.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum type {
  INT8 = 7,
  INT16,
  INT32,
  INT64,
  INT128,
  LOGICAL8,
  LOGICAL16,
  LOGICAL32,
  LOGICAL64,
  HALF = 25,
  BFLOAT,
  FLOAT,
  DOUBLE,
  EXTENDED,
  QUAD = 31,
  COMPLEX32 = 34,
  COMPLEX64,
  LOGICAL = 39,
  CHARACTER,
  DERIVED = 42,
  CHARACTER_2,
  CHARACTER_4,
  UINT8,
};

enum attribute { PLAIN, POINTER, ALLOCATABLE };
enum { DESCRIPTOR_VERSION = 20240719, HAS_ADDENDUM = 1, MAX_RANK = 15 };

struct dimension {
  int64_t lower, extent, stride;
};

#define DESCRIPTOR_HEAD                                                                            \
  char *base;                                                                                      \
  size_t element_bytes;                                                                            \
  int version;                                                                                     \
  uint8_t rank;                                                                                    \
  int8_t type;                                                                                     \
  uint8_t attribute, extra

// An addendum may follow the dimensions. Its first word is the derived type.
struct descriptor {
  DESCRIPTOR_HEAD;
  struct dimension dimensions[];
};

static inline size_t extent_of(const struct descriptor *it, int axis) {
  return it->dimensions[axis].extent > 0 ? it->dimensions[axis].extent : 0;
}

// Returns the number of elements in the first so many dimensions.
static inline size_t count_below(const struct descriptor *it, int axes) {
  size_t count = 1;
  for (int axis = 0; axis < axes; axis++)
    count *= extent_of(it, axis);
  return count;
}

static inline size_t count_of(const struct descriptor *it) { return count_below(it, it->rank); }

static inline bool is_contiguous_below(const struct descriptor *it, int axes) {
  int64_t stride = it->element_bytes;
  for (int axis = 0; axis < axes; stride *= it->dimensions[axis++].extent)
    if (it->dimensions[axis].extent > 1 && it->dimensions[axis].stride != stride)
      return count_of(it) == 0;
  return true;
}

static inline bool is_contiguous(const struct descriptor *it) {
  return is_contiguous_below(it, it->rank);
}

// Counts from 0 in the order of storage. A scalar is its own element at every index.
static inline char *element_at(const struct descriptor *it, size_t index) {
  char *element = it->base;
  for (int axis = 0; axis < it->rank - 1; index /= it->dimensions[axis++].extent)
    element += (int64_t)(index % it->dimensions[axis].extent) * it->dimensions[axis].stride;
  return it->rank ? element + (int64_t)index * it->dimensions[it->rank - 1].stride : element;
}

static inline bool is_text(int type) {
  return type == CHARACTER || type == CHARACTER_2 || type == CHARACTER_4;
}

static inline size_t character_bytes(int type) {
  return type == CHARACTER_4 ? 4 : type == CHARACTER_2 ? 2 : 1;
}
