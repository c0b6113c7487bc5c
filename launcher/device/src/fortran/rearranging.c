// TRANSPOSE, RESHAPE and the other intrinsics that put an array's elements in another order.
#include "runtime.h"

#define ARRAY struct descriptor *result, const struct descriptor *array

INLINE void put(const struct descriptor *result, size_t index, const char *value) {
  set_element(result, result->base + index * result->element_bytes, value);
}

void RUNTIME(Transpose)(ARRAY, POSITION) {
  size_t rows = extent_of(array, 1), columns = extent_of(array, 0);
  describe_like(result, array, 2);
  set_extent(result, 0, rows);
  set_extent(result, 1, columns);
  allocate(result);
  for (size_t column = 0; column < columns; column++)
    for (size_t row = 0; row < rows; row++)
      put(result, column * rows + row,
          array->base + (int64_t)column * array->dimensions[0].stride +
              (int64_t)row * array->dimensions[1].stride);
}

void RUNTIME(Reshape)(ARRAY, const struct descriptor *shape, const struct descriptor *padding,
                      const struct descriptor *order, POSITION) {
  describe_like(result, array, count_of(shape));
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis, integer_at(shape, axis));
  allocate(result);
  size_t count = count_of(result), given = count_of(array), spare = padding ? count_of(padding) : 0;
  require(count <= given || spare, "RESHAPE has too few elements for its shape");
  for (size_t index = 0; index < count; index++) {
    size_t place = order ? 0 : index, rest = index;
    for (int turn = 0; order && turn < result->rank; turn++) {
      int axis = axis_of(integer_at(order, turn), result->rank);
      place += rest % extent_of(result, axis) * count_below(result, axis);
      rest /= extent_of(result, axis);
    }
    put(result, place,
        index < given ? element_at(array, index) : element_at(padding, (index - given) % spare));
  }
}

void RUNTIME(Spread)(ARRAY, int dimension, int64_t copies, POSITION) {
  int added = axis_of(dimension, array->rank + 1);
  describe_like(result, array, array->rank + 1);
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis,
               axis == added ? copies : array->dimensions[axis - (axis > added)].extent);
  allocate(result);
  for (size_t index = 0, count = count_of(array); index < count; index++) {
    struct run run = run_along(result, added, index);
    for (size_t place = 0; place < run.count; place++)
      put(result, index_in(run, place), element_at(array, index));
  }
}

void RUNTIME(Pack)(ARRAY, const struct descriptor *mask, const struct descriptor *rest, POSITION) {
  size_t count = count_of(array), selected = 0, done = 0;
  for (size_t index = 0; index < count; index++)
    selected += is_selected(mask, index);
  require(!rest || count_of(rest) >= selected, "the argument VECTOR of PACK is too short");
  describe_like(result, array, 1);
  allocate_vector(result, rest ? count_of(rest) : selected);
  for (size_t index = 0; index < count; index++)
    if (is_selected(mask, index))
      put(result, done++, element_at(array, index));
  for (; done < count_of(result); done++)
    put(result, done, element_at(rest, done));
}

void RUNTIME(Unpack)(ARRAY, const struct descriptor *mask, const struct descriptor *field,
                     POSITION) {
  describe_like(result, array, mask->rank);
  allocate_with_shape(result, mask);
  for (size_t index = 0, taken = 0, count = count_of(mask); index < count; index++) {
    bool takes = is_selected(mask, index);
    require(!takes || taken < count_of(array), "the argument VECTOR of UNPACK is too short");
    put(result, index, takes ? element_at(array, taken++) : element_at(field, index));
  }
}

struct shift {
  const struct descriptor *amounts; // Null if all runs move by `amount`.
  int64_t amount;
  int dimension;
  bool is_circular;
  const struct descriptor *boundary;
};

static void shift(ARRAY, struct shift how) {
  int axis = axis_of(how.dimension, array->rank);
  describe_like(result, array, array->rank);
  allocate_with_shape(result, array);
  int64_t length = extent_of(array, axis);
  for (size_t which = 0, runs = length ? count_of(array) / length : 0; which < runs; which++) {
    struct run run = run_along(array, axis, which);
    int64_t amount = how.amounts ? integer_at(how.amounts, which) : how.amount;
    for (int64_t place = 0; place < length; place++) {
      int64_t from = how.is_circular ? (place + amount % length + length) % length : place + amount;
      size_t index = index_in(run, place);
      if (from >= 0 && from < length)
        put(result, index, element_at(array, index_in(run, from)));
      else if (how.boundary)
        put(result, index, element_at(how.boundary, which));
      else if (is_text(array->type))
        fill_with_blanks(element_at(result, index), array->element_bytes, array->type);
      else
        __builtin_memset(element_at(result, index), 0, array->element_bytes);
    }
  }
}

void RUNTIME(Cshift)(ARRAY, const struct descriptor *amounts, int dimension, POSITION) {
  shift(result, array, (struct shift){amounts, 0, dimension, true, NULL});
}

void RUNTIME(CshiftVector)(ARRAY, int64_t amount, POSITION) {
  shift(result, array, (struct shift){NULL, amount, 1, true, NULL});
}

void RUNTIME(Eoshift)(ARRAY, const struct descriptor *amounts, const struct descriptor *boundary,
                      int dimension, POSITION) {
  shift(result, array, (struct shift){amounts, 0, dimension, false, boundary});
}

void RUNTIME(EoshiftVector)(ARRAY, int64_t amount, const struct descriptor *boundary, POSITION) {
  shift(result, array, (struct shift){NULL, amount, 1, false, boundary});
}

static void transfer(ARRAY, const struct descriptor *mold, int rank, int64_t extent) {
  describe_like(result, mold, rank);
  if (rank)
    set_extent(result, 0, extent);
  allocate(result);
  size_t room = count_of(result) * result->element_bytes, each = array->element_bytes;
  for (size_t index = 0, count = count_of(array); index < count && index * each < room; index++)
    copy_bytes(result->base + index * each, element_at(array, index),
               room - index * each < each ? room - index * each : each);
}

void RUNTIME(Transfer)(ARRAY, const struct descriptor *mold, POSITION) {
  size_t bytes = count_of(array) * array->element_bytes, each = mold->element_bytes;
  transfer(result, array, mold, mold->rank > 0, each ? (bytes + each - 1) / each : 0);
}

void RUNTIME(TransferSize)(ARRAY, const struct descriptor *mold, POSITION, int64_t extent) {
  transfer(result, array, mold, 1, extent);
}
