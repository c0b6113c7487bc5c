// Questions about an array's shape, where flang cannot answer them as it compiles.
#include "runtime.h"

bool RUNTIME(IsContiguous)(const struct descriptor *it) { return is_contiguous(it); }

bool RUNTIME(IsContiguousUpTo)(const struct descriptor *it, int axes) {
  return is_contiguous_below(it, axes < it->rank ? axes : it->rank);
}

bool RUNTIME(IsAssumedSize)(const struct descriptor *it) {
  return it->rank && it->dimensions[it->rank - 1].extent == -1;
}

int64_t RUNTIME(Size)(const struct descriptor *it, POSITION) { return count_of(it); }

int64_t RUNTIME(SizeDim)(const struct descriptor *it, int dimension, POSITION) {
  return it->dimensions[axis_of(dimension, it->rank)].extent;
}

int64_t RUNTIME(LboundDim)(const struct descriptor *it, int dimension, POSITION) {
  struct dimension asked = it->dimensions[axis_of(dimension, it->rank)];
  return asked.extent ? asked.lower : 1;
}

#define FOR_EACH_DIMENSION(name, value)                                                            \
  void RUNTIME(name)(char *result, const struct descriptor *it, int kind, POSITION) {              \
    for (int axis = 0; axis < it->rank; axis++) {                                                  \
      int64_t extent = it->dimensions[axis].extent;                                                \
      int64_t lower UNUSED = extent ? it->dimensions[axis].lower : 1;                              \
      store_integer(result + axis * kind, kind, value);                                            \
    }                                                                                              \
  }
FOR_EACH_DIMENSION(Shape, extent)
FOR_EACH_DIMENSION(Lbound, lower)
FOR_EACH_DIMENSION(Ubound, lower + extent - 1)

// For an argument of any rank.
void RUNTIME(CopyAndUpdateDescriptor)(struct descriptor *to, const struct descriptor *from,
                                      const struct derived *type, uint8_t attribute, int bounds) {
  enum { KEEP, FROM_ONE };
  copy_bytes((char *)to, (const char *)from, bytes_of_descriptor(from));
  to->attribute = attribute;
  if (type) {
    to->element_bytes = type->bytes;
    set_derived(to, type);
  }
  for (int axis = 0; bounds != KEEP && axis < to->rank; axis++)
    to->dimensions[axis].lower = bounds == FROM_ONE;
}
