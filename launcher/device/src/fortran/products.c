// DOT_PRODUCT and MATMUL. For logicals, a sum of products that is not 0 stands for true.
#include "number.h"

struct vector {
  const char *first;
  int64_t stride;
  int type;
};

INLINE struct number sum_products(struct vector x, struct vector y, size_t count, int type,
                                  bool conjugates) {
  struct number sum = {0, 0, 0};
  for (size_t index = 0; index < count; index++) {
    struct number left = load_number(x.first + (int64_t)index * x.stride, x.type);
    left.imaginary = conjugates ? -left.imaginary : left.imaginary;
    sum = add(sum, multiply(left, load_number(y.first + (int64_t)index * y.stride, y.type), type));
  }
  return sum;
}

INLINE struct number dot_product(const struct descriptor *x, const struct descriptor *y, int type) {
  require(count_of(x) == count_of(y), "the vectors of DOT_PRODUCT differ in size");
  return sum_products((struct vector){x->base, x->dimensions[0].stride, usable_type_of(x)},
                      (struct vector){y->base, y->dimensions[0].stride, usable_type_of(y)},
                      count_of(x), type, true);
}

#define OPERANDS const struct descriptor *x, const struct descriptor *y, POSITION

#define DOT_PRODUCT(name, code, type, member)                                                      \
  type RUNTIME(DotProduct##name)(OPERANDS) { return dot_product(x, y, code).member; }
FOR_EACH_ORDERED(DOT_PRODUCT)
DOT_PRODUCT(Logical, LOGICAL, bool, integer)

void RUNTIME(CppDotProductComplex4)(void *result, OPERANDS) {
  store_number(result, COMPLEX32, dot_product(x, y, COMPLEX32));
}

void RUNTIME(CppDotProductComplex8)(void *result, OPERANDS) {
  store_number(result, COMPLEX64, dot_product(x, y, COMPLEX64));
}

// Within integers, reals, complex numbers and logicals, the larger code is the wider type.
INLINE int type_of_product(int x, int y) {
  if (is_logical(x))
    return bytes_of_number(x) > bytes_of_number(y) ? x : y;
  int wider = x > y ? x : y;
  return wider == COMPLEX32 && (x == DOUBLE || y == DOUBLE) ? COMPLEX64 : wider;
}

// A vector is one row on the left, and one column on the right.
INLINE void multiply_matrices(struct descriptor *result, const struct descriptor *x, int x_type,
                              const struct descriptor *y, int y_type, bool transposes) {
  struct dimension one = {1, 1, 0}, inner = x->dimensions[transposes ? 0 : x->rank - 1];
  struct dimension rows = x->rank == 2 ? x->dimensions[transposes] : one;
  struct dimension columns = y->rank == 2 ? y->dimensions[1] : one;
  require(inner.extent == y->dimensions[0].extent, "the arguments of MATMUL do not fit together");
  int type = type_of_product(x_type, y_type);
  describe(result, type, bytes_of_number(type), x->rank + y->rank - 2);
  if (x->rank == 2)
    set_extent(result, 0, rows.extent);
  if (y->rank == 2)
    set_extent(result, result->rank - 1, columns.extent);
  allocate(result);
  char *element = result->base;
  for (int64_t column = 0; column < columns.extent; column++)
    for (int64_t row = 0; row < rows.extent; row++, element += result->element_bytes) {
      struct vector left = {x->base + row * rows.stride, inner.stride, x_type};
      struct vector right = {y->base + column * columns.stride, y->dimensions[0].stride, y_type};
      store_number(element, type, sum_products(left, right, inner.extent, type, false));
    }
}

// flang names a function for each pair of types. Only the usual pairs get code of their own.
__attribute__((noinline)) static void multiply_any(struct descriptor *result,
                                                   const struct descriptor *x,
                                                   const struct descriptor *y, bool transposes) {
  multiply_matrices(result, x, x->type, y, y->type, transposes);
}

INLINE void matmul(struct descriptor *result, const struct descriptor *x, int x_type,
                   const struct descriptor *y, int y_type, bool transposes) {
  if (x_type == y_type && is_floating(x_type))
    multiply_matrices(result, x, x_type, y, y_type, transposes);
  else
    multiply_any(result, x, y, transposes);
}

#define PAIR(left, left_type, right, right_type)                                                   \
  void RUNTIME(Matmul##left##right)(struct descriptor * result, OPERANDS) {                        \
    matmul(result, x, left_type, y, right_type, false);                                            \
  }                                                                                                \
  void RUNTIME(MatmulTranspose##left##right)(struct descriptor * result, OPERANDS) {               \
    matmul(result, x, left_type, y, right_type, true);                                             \
  }

#define WITH_NUMBERS(left, code, ...)                                                              \
  PAIR(left, code, Integer1, INT8)                                                                 \
  PAIR(left, code, Integer2, INT16)                                                                \
  PAIR(left, code, Integer4, INT32)                                                                \
  PAIR(left, code, Integer8, INT64)                                                                \
  PAIR(left, code, Real4, FLOAT)                                                                   \
  PAIR(left, code, Real8, DOUBLE)                                                                  \
  PAIR(left, code, Complex4, COMPLEX32)                                                            \
  PAIR(left, code, Complex8, COMPLEX64)
FOR_EACH_ORDERED(WITH_NUMBERS)
WITH_NUMBERS(Complex4, COMPLEX32)
WITH_NUMBERS(Complex8, COMPLEX64)

#define WITH_LOGICALS(left)                                                                        \
  PAIR(left, LOGICAL, Logical1, LOGICAL)                                                           \
  PAIR(left, LOGICAL, Logical2, LOGICAL)                                                           \
  PAIR(left, LOGICAL, Logical4, LOGICAL)                                                           \
  PAIR(left, LOGICAL, Logical8, LOGICAL)
WITH_LOGICALS(Logical1)
WITH_LOGICALS(Logical2)
WITH_LOGICALS(Logical4)
WITH_LOGICALS(Logical8)
