// An element of any numeric or logical type, for functions that learn the type from a descriptor.
#pragma once

#include "runtime.h"

// An integer is in `real` too, so that it can be combined with the other types.
struct number {
  int64_t integer;
  double real, imaginary;
};

INLINE bool is_complex(int type) { return type == COMPLEX32 || type == COMPLEX64; }
INLINE bool is_floating(int type) { return type == FLOAT || type == DOUBLE || is_complex(type); }

INLINE bool is_logical(int type) {
  return type == LOGICAL || (type >= LOGICAL8 && type <= LOGICAL64);
}

INLINE int usable_type_of(const struct descriptor *it) {
  require((it->type >= INT8 && it->type <= INT64) || is_floating(it->type) || is_logical(it->type),
          "on a GPU, array intrinsics take integers of up to 8 bytes, and reals of kind 4 or 8");
  return it->type;
}

INLINE size_t bytes_of_number(int type) {
  return type == FLOAT                         ? 4
         : type == DOUBLE || type == COMPLEX32 ? 8
         : type == COMPLEX64                   ? 16
         : type == LOGICAL                     ? 1
         : type >= LOGICAL8                    ? 1 << (type - LOGICAL8)
                                               : 1 << (type - INT8);
}

INLINE struct number load_number(const void *at, int type) {
  const float *floats = at;
  const double *doubles = at;
  if (type == FLOAT || type == COMPLEX32)
    return (struct number){0, floats[0], is_complex(type) ? floats[1] : 0};
  if (type == DOUBLE || type == COMPLEX64)
    return (struct number){0, doubles[0], is_complex(type) ? doubles[1] : 0};
  int64_t value = load_integer(at, bytes_of_number(type));
  value = is_logical(type) ? value != 0 : value;
  return (struct number){value, value, 0};
}

INLINE void store_number(void *at, int type, struct number it) {
  if (type == FLOAT || type == COMPLEX32)
    ((float *)at)[0] = it.real;
  else if (type == DOUBLE || type == COMPLEX64)
    ((double *)at)[0] = it.real;
  else
    store_integer(at, bytes_of_number(type), is_logical(type) ? it.integer != 0 : it.integer);
  if (type == COMPLEX32)
    ((float *)at)[1] = it.imaginary;
  if (type == COMPLEX64)
    ((double *)at)[1] = it.imaginary;
}

INLINE struct number add(struct number a, struct number b) {
  return (struct number){(uint64_t)a.integer + b.integer, a.real + b.real,
                         a.imaginary + b.imaginary};
}

INLINE struct number multiply(struct number a, struct number b, int type) {
  if (!is_complex(type))
    return (struct number){(uint64_t)a.integer * b.integer, a.real * b.real, 0};
  return (struct number){0, a.real * b.real - a.imaginary * b.imaginary,
                         a.real * b.imaginary + a.imaginary * b.real};
}

// X(name, code, C type, member of struct number)
#define FOR_EACH_INTEGER(X)                                                                        \
  X(Integer1, INT8, int8_t, integer)                                                               \
  X(Integer2, INT16, int16_t, integer)                                                             \
  X(Integer4, INT32, int32_t, integer)                                                             \
  X(Integer8, INT64, int64_t, integer)
#define FOR_EACH_ORDERED(X)                                                                        \
  FOR_EACH_INTEGER(X) X(Real4, FLOAT, float, real) X(Real8, DOUBLE, double, real)
