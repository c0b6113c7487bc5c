// SUM, MAXVAL and the other intrinsics that combine an array's elements.
#include "number.h"

enum operation { SUM, PRODUCT, LARGEST, SMALLEST, BIT_AND, BIT_OR, BIT_XOR, NORM };

INLINE struct number result_for_none(enum operation operation, int type) {
  int64_t integer = is_floating(type) ? 0 : INT64_MAX >> (64 - 8 * bytes_of_number(type));
  double real = type == FLOAT ? __FLT_MAX__ : __DBL_MAX__;
  switch (operation) {
  case PRODUCT:
    return (struct number){1, 1, 0};
  case LARGEST:
    return (struct number){-integer - 1, -real, 0};
  case SMALLEST:
    return (struct number){integer, real, 0};
  case BIT_AND:
    return (struct number){-1, 0, 0};
  default:
    return (struct number){0, 0, 0};
  }
}

// A norm keeps the largest magnitude, and the sum of squares in units of that, so as not to
// overflow.
INLINE struct number add_to_norm(struct number norm, double value) {
  double size = __builtin_fabs(value), unit = norm.imaginary;
  if (size > unit)
    return (struct number){0, norm.real * (unit / size) * (unit / size) + 1, size};
  return (struct number){0, norm.real + (size == unit ? 1 : (size / unit) * (size / unit)), unit};
}

INLINE struct number combine(enum operation operation, int type, struct number a, struct number b) {
  switch (operation) {
  case SUM:
    return add(a, b);
  case PRODUCT:
    return multiply(a, b, type);
  case LARGEST:
    return (struct number){a.integer > b.integer ? a.integer : b.integer,
                           __builtin_fmax(a.real, b.real), 0};
  case SMALLEST:
    return (struct number){a.integer < b.integer ? a.integer : b.integer,
                           __builtin_fmin(a.real, b.real), 0};
  case BIT_AND:
    return (struct number){a.integer & b.integer, 0, 0};
  case BIT_OR:
    return (struct number){a.integer | b.integer, 0, 0};
  case BIT_XOR:
    return (struct number){a.integer ^ b.integer, 0, 0};
  case NORM:
    return add_to_norm(a, b.real);
  }
}

INLINE struct number reduce(enum operation operation, int type, const struct descriptor *array,
                            struct run run, const struct descriptor *mask) {
  struct number result = result_for_none(operation, type);
  bool starts_with_first = operation == LARGEST || operation == SMALLEST; // It may be infinite.
  for (size_t place = 0; place < run.count; place++) {
    if (!is_selected(mask, index_in(run, place)))
      continue;
    struct number value = load_number(element_at(array, index_in(run, place)), type);
    result = starts_with_first ? value : combine(operation, type, result, value);
    starts_with_first = false;
  }
  if (operation == NORM)
    result.real = result.imaginary * __builtin_sqrt(result.real);
  return result;
}

INLINE void reduce_along(enum operation operation, struct descriptor *result, int result_type,
                         const struct descriptor *array, int dimension,
                         const struct descriptor *mask) {
  int type = usable_type_of(array), axis = axis_of(dimension, array->rank);
  describe(result, result_type, bytes_of_number(result_type), array->rank - 1);
  allocate_for_runs(result, array, axis);
  for (size_t index = 0, count = count_of(result); index < count; index++)
    store_number(result->base + index * result->element_bytes, result_type,
                 reduce(operation, type, array, run_along(array, axis, index), mask));
}

// DIM is given to these only where the array has one dimension.
#define ARRAY const struct descriptor *array, POSITION, int dimension UNUSED
#define MASK const struct descriptor *mask
#define OF_ALL(operation, code, mask) reduce(operation, code, array, whole(array), mask)

#define ORDERED(name, code, type, member)                                                          \
  type RUNTIME(Sum##name)(ARRAY, MASK) { return OF_ALL(SUM, code, mask).member; }                  \
  type RUNTIME(Product##name)(ARRAY, MASK) { return OF_ALL(PRODUCT, code, mask).member; }          \
  type RUNTIME(Maxval##name)(ARRAY, MASK) { return OF_ALL(LARGEST, code, mask).member; }           \
  type RUNTIME(Minval##name)(ARRAY, MASK) { return OF_ALL(SMALLEST, code, mask).member; }
FOR_EACH_ORDERED(ORDERED)

#define COMPLEX(kind, code)                                                                        \
  void RUNTIME(CppSumComplex##kind)(void *result, ARRAY, MASK) {                                   \
    store_number(result, code, OF_ALL(SUM, code, mask));                                           \
  }                                                                                                \
  void RUNTIME(CppProductComplex##kind)(void *result, ARRAY, MASK) {                               \
    store_number(result, code, OF_ALL(PRODUCT, code, mask));                                       \
  }
COMPLEX(4, COMPLEX32)
COMPLEX(8, COMPLEX64)

#define BITWISE(kind, code, type)                                                                  \
  type RUNTIME(IAll##kind)(ARRAY, MASK) { return OF_ALL(BIT_AND, code, mask).integer; }            \
  type RUNTIME(IAny##kind)(ARRAY, MASK) { return OF_ALL(BIT_OR, code, mask).integer; }             \
  type RUNTIME(IParity##kind)(ARRAY, MASK) { return OF_ALL(BIT_XOR, code, mask).integer; }
BITWISE(1, INT8, int8_t)
BITWISE(2, INT16, int16_t)
BITWISE(4, INT32, int32_t)
BITWISE(8, INT64, int64_t)

float RUNTIME(Norm2_4)(ARRAY) { return OF_ALL(NORM, FLOAT, NULL).real; }
double RUNTIME(Norm2_8)(ARRAY) { return OF_ALL(NORM, DOUBLE, NULL).real; }

bool RUNTIME(All)(ARRAY) { return OF_ALL(BIT_AND, array->type, NULL).integer; }
bool RUNTIME(Any)(ARRAY) { return OF_ALL(BIT_OR, array->type, NULL).integer; }
bool RUNTIME(Parity)(ARRAY) { return OF_ALL(BIT_XOR, array->type, NULL).integer; }
int64_t RUNTIME(Count)(ARRAY) { return OF_ALL(SUM, array->type, NULL).integer; }

#define ALONG struct descriptor *result, const struct descriptor *array, int dimension
#define MASKED_ALONG(name, operation)                                                              \
  void RUNTIME(name##Dim)(ALONG, POSITION, MASK) {                                                 \
    reduce_along(operation, result, array->type, array, dimension, mask);                          \
  }
MASKED_ALONG(Sum, SUM)
MASKED_ALONG(Product, PRODUCT)
MASKED_ALONG(Maxval, LARGEST)
MASKED_ALONG(Minval, SMALLEST)
MASKED_ALONG(IAll, BIT_AND)
MASKED_ALONG(IAny, BIT_OR)
MASKED_ALONG(IParity, BIT_XOR)

#define UNMASKED_ALONG(name, operation)                                                            \
  void RUNTIME(name##Dim)(ALONG, POSITION) {                                                       \
    reduce_along(operation, result, array->type, array, dimension, NULL);                          \
  }
UNMASKED_ALONG(Norm2, NORM)
UNMASKED_ALONG(All, BIT_AND)
UNMASKED_ALONG(Any, BIT_OR)
UNMASKED_ALONG(Parity, BIT_XOR)

void RUNTIME(CountDim)(ALONG, int kind, POSITION) {
  reduce_along(SUM, result, type_of(INTEGERS, kind), array, dimension, NULL);
}
