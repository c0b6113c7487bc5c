// The part of flang's runtime that kernels call on a GPU. The headers in flang/Runtime declare it.
// A function that returns an array allocates it, and flang's code frees that.
#pragma once

#include "../failure.h"
#include "derived.h"

#define RUNTIME(name) _FortranA##name
#define INLINE static inline
#define UNUSED __attribute__((unused))
// The host names the kernel's position, so these are not needed.
#define POSITION const char *file UNUSED, int line UNUSED

void *malloc(size_t bytes);
void free(void *memory);

// storage.c. This fails the kernel where malloc returns null.
void *__gantry_fortran_malloc(size_t bytes);

// derived.c. Each takes contiguous objects.
void __gantry_initialize_objects(char *objects, const struct derived *type, size_t count);
// Gives objects that were copied byte for byte their own allocatable components.
void __gantry_separate_objects(char *objects, const struct derived *type, size_t count);
void __gantry_destroy_objects(char *objects, const struct derived *type, size_t count);

INLINE void require(bool condition, const char *cause) {
  if (__builtin_expect(!condition, 0))
    __gantry_fail(cause);
}

// Returns the type only if its objects own memory, or have to be finalized.
INLINE const struct derived *owning_type_of(const struct descriptor *it) {
  const struct derived *type = derived_of(it);
  return type && !type->needs_no_destruction ? type : NULL;
}

// A GPU copies an unknown number of bytes one by one, so the usual sizes go as words.
INLINE void copy_bytes(char *to, const char *from, size_t bytes) {
  uintptr_t bits = (uintptr_t)to | (uintptr_t)from | bytes;
  if (bits % 8 == 0)
    for (size_t at = 0; at < bytes; at += 8)
      __builtin_memcpy(__builtin_assume_aligned(to + at, 8), __builtin_assume_aligned(from + at, 8),
                       8);
  else if (bits % 4 == 0)
    for (size_t at = 0; at < bytes; at += 4)
      __builtin_memcpy(__builtin_assume_aligned(to + at, 4), __builtin_assume_aligned(from + at, 4),
                       4);
  else
    __builtin_memcpy(to, from, bytes);
}

INLINE void fill_with_blanks(char *text, size_t bytes, int type) {
  for (size_t at = 0; at < bytes; at++)
    text[at] = at % character_bytes(type) ? 0 : ' ';
}

// Gives an element of `array`, which has no value yet, its own copy of another.
INLINE void set_element(const struct descriptor *array, char *element, const char *value) {
  copy_bytes(element, value, array->element_bytes);
  if (owning_type_of(array))
    __gantry_separate_objects(element, derived_of(array), 1);
}

INLINE void describe(struct descriptor *it, int type, size_t element_bytes, int rank) {
  it->base = NULL;
  it->element_bytes = element_bytes;
  it->version = DESCRIPTOR_VERSION;
  it->rank = rank;
  it->type = type;
  it->attribute = ALLOCATABLE;
  it->extra = 0;
}

INLINE void set_derived(struct descriptor *it, const struct derived *type) {
  it->extra |= HAS_ADDENDUM;
  *addendum_of(it) = type;
}

// Describes an unallocated array with the elements of another.
INLINE void describe_like(struct descriptor *it, const struct descriptor *model, int rank) {
  const struct derived *type = derived_of(model);
  describe(it, model->type, model->element_bytes, rank);
  if (type)
    set_derived(it, type);
}

INLINE void set_extent(struct descriptor *it, int axis, int64_t extent) {
  it->dimensions[axis].lower = 1;
  it->dimensions[axis].extent = extent > 0 ? extent : 0;
}

// Makes the elements contiguous, and returns their bytes.
INLINE size_t set_strides(struct descriptor *it) {
  size_t bytes = it->element_bytes;
  for (int axis = 0; axis < it->rank; bytes *= extent_of(it, axis++))
    it->dimensions[axis].stride = bytes;
  return bytes;
}

INLINE void allocate(struct descriptor *it) { it->base = __gantry_fortran_malloc(set_strides(it)); }

INLINE void allocate_vector(struct descriptor *it, int64_t extent) {
  set_extent(it, 0, extent);
  allocate(it);
}

INLINE void allocate_with_shape(struct descriptor *it, const struct descriptor *model) {
  for (int axis = 0; axis < it->rank; axis++)
    set_extent(it, axis, model->dimensions[axis].extent);
  allocate(it);
}

INLINE void destroy_elements(const struct descriptor *it) {
  if (it->base && owning_type_of(it))
    for (size_t index = 0, count = count_of(it); index < count; index++)
      __gantry_destroy_objects(element_at(it, index), derived_of(it), 1);
}

INLINE void deallocate(struct descriptor *it) {
  destroy_elements(it);
  free(it->base);
  it->base = NULL;
}

INLINE size_t bytes_of_descriptor(const struct descriptor *it) {
  return sizeof *it + it->rank * sizeof *it->dimensions +
         (it->extra & HAS_ADDENDUM ? sizeof(void *) : 0);
}

// These two serve logicals too.
INLINE int64_t load_integer(const void *at, size_t bytes) {
  return bytes == 1   ? *(const int8_t *)at
         : bytes == 2 ? *(const int16_t *)at
         : bytes == 4 ? *(const int32_t *)at
                      : *(const int64_t *)at;
}

INLINE void store_integer(void *at, size_t bytes, int64_t value) {
  if (bytes == 1)
    *(int8_t *)at = value;
  else if (bytes == 2)
    *(int16_t *)at = value;
  else if (bytes == 4)
    *(int32_t *)at = value;
  else
    *(int64_t *)at = value;
  if (bytes == 16)
    ((int64_t *)at)[1] = value < 0 ? -1 : 0;
}

INLINE int64_t integer_at(const struct descriptor *it, size_t index) {
  return load_integer(element_at(it, index), it->element_bytes);
}

// An absent mask selects everything.
INLINE bool is_selected(const struct descriptor *mask, size_t index) {
  return !mask || integer_at(mask, index);
}

// Elements by their indices: all of an array's, or those along one dimension.
struct run {
  size_t first, step, count;
};

INLINE struct run whole(const struct descriptor *it) { return (struct run){0, 1, count_of(it)}; }

// `which` counts the runs in the order in which an array without that dimension is stored.
INLINE struct run run_along(const struct descriptor *it, int axis, size_t which) {
  size_t step = count_below(it, axis), count = extent_of(it, axis);
  return (struct run){which % step + which / step * step * count, step, count};
}

INLINE size_t index_in(struct run run, size_t place) { return run.first + place * run.step; }

// Turns the argument DIM into an axis.
INLINE int axis_of(int dimension, int rank) {
  require(dimension >= 1 && dimension <= rank, "the argument DIM is no dimension of its array");
  return dimension - 1;
}

// Allocates an array that has one element for each run along an axis of another.
INLINE void allocate_for_runs(struct descriptor *it, const struct descriptor *array, int axis) {
  for (int each = 0; each < it->rank; each++)
    set_extent(it, each, array->dimensions[each + (each >= axis)].extent);
  allocate(it);
}

// characters.c. The shorter text is padded with blanks.
int __gantry_compare_text(const char *x, size_t x_length, const char *y, size_t y_length,
                          size_t width);
