// Assignment, and the copies that flang makes of arguments and of values that it needs later.
#include "runtime.h"

enum way { TO_VARIABLE, TO_FIXED_LENGTH, TO_POLYMORPHIC, TO_TEMPORARY };

struct bounds {
  const char *low, *high;
};

INLINE struct bounds bounds_of(const struct descriptor *it) {
  struct bounds bounds = {it->base, it->base + it->element_bytes};
  for (int axis = 0; axis < it->rank; axis++) {
    int64_t reach = (it->dimensions[axis].extent - 1) * it->dimensions[axis].stride;
    bounds.low += reach < 0 ? reach : 0;
    bounds.high += reach < 0 ? 0 : reach;
  }
  return bounds;
}

INLINE bool may_overlap(const struct descriptor *a, const struct descriptor *b) {
  struct bounds first = bounds_of(a), second = bounds_of(b);
  return a->base && first.low < second.high && second.low < first.high;
}

INLINE bool needs_other_storage(const struct descriptor *to, const struct descriptor *from,
                                enum way way) {
  if (to->attribute != ALLOCATABLE)
    return false;
  if (!to->base ||
      (way == TO_POLYMORPHIC && (to->type != from->type || derived_of(to) != derived_of(from))) ||
      (way != TO_FIXED_LENGTH && is_text(to->type) && to->element_bytes != from->element_bytes))
    return true;
  for (int axis = 0; axis < from->rank; axis++)
    if (extent_of(to, axis) != extent_of(from, axis))
      return true;
  return false;
}

INLINE void reallocate(struct descriptor *to, const struct descriptor *from, enum way way) {
  require(to->base || from->rank == to->rank, "a scalar is assigned to an unallocated array");
  if (to->base)
    deallocate(to);
  if (way == TO_POLYMORPHIC)
    describe_like(to, from, to->rank);
  if (way != TO_FIXED_LENGTH && is_text(to->type))
    to->element_bytes = from->element_bytes;
  for (int axis = 0; axis < from->rank; axis++)
    to->dimensions[axis] = from->dimensions[axis];
  allocate(to);
}

// Returns the values side by side, in memory of their own.
__attribute__((noinline)) static char *save(const struct descriptor *it) {
  size_t count = count_of(it);
  char *saved = __gantry_fortran_malloc(count * it->element_bytes);
  for (size_t index = 0; index < count; index++)
    set_element(it, saved + index * it->element_bytes, element_at(it, index));
  return saved;
}

// The right side may share storage with the left, or be owned by it.
INLINE void assign(struct descriptor *to, const struct descriptor *from, enum way way) {
  require(from->base || !count_of(from) || !from->element_bytes,
          "an array that is not allocated is assigned to another");
  const struct derived *type = derived_of(from);
  require(!type || way == TO_TEMPORARY || type->has_no_defined_assignment,
          "a GPU cannot run the defined assignment of a component");
  bool has_value = way != TO_TEMPORARY;
  char *saved = may_overlap(to, from) || (has_value && owning_type_of(from)) ? save(from) : NULL;
  size_t given = count_of(from), given_bytes = from->element_bytes, step = from->rank ? 1 : 0;
  if (needs_other_storage(to, from, way)) {
    reallocate(to, from, way);
    has_value = false;
  }
  size_t count = count_of(to), bytes = to->element_bytes;
  require(!step || count == given, "the two sides of an assignment differ in size");
  if (has_value)
    destroy_elements(to);
  for (size_t index = 0; index < count; index++) {
    char *element = element_at(to, index);
    const char *value = saved ? saved + index * step * given_bytes : element_at(from, index);
    if (given_bytes < bytes) {
      copy_bytes(element, value, given_bytes);
      fill_with_blanks(element + given_bytes, bytes - given_bytes, to->type);
    } else {
      set_element(to, element, value);
    }
  }
  if (saved && type && !type->needs_no_destruction)
    __gantry_destroy_objects(saved, type, given);
  if (saved)
    free(saved);
}

void RUNTIME(Assign)(struct descriptor *to, const struct descriptor *from, POSITION) {
  assign(to, from, TO_VARIABLE);
}

void RUNTIME(AssignExplicitLengthCharacter)(struct descriptor *to, const struct descriptor *from,
                                            POSITION) {
  assign(to, from, TO_FIXED_LENGTH);
}

void RUNTIME(AssignPolymorphic)(struct descriptor *to, const struct descriptor *from, POSITION) {
  assign(to, from, TO_POLYMORPHIC);
}

void RUNTIME(AssignTemporary)(struct descriptor *to, const struct descriptor *from, POSITION) {
  assign(to, from, TO_TEMPORARY);
}

// The copy shares its allocatable components with the original.
void RUNTIME(ShallowCopyDirect)(const struct descriptor *to, const struct descriptor *from,
                                POSITION) {
  for (size_t index = 0, count = count_of(to); index < count; index++)
    copy_bytes(element_at(to, index), element_at(from, index), to->element_bytes);
}

void RUNTIME(ShallowCopy)(struct descriptor *to, const struct descriptor *from, POSITION) {
  describe_like(to, from, from->rank);
  allocate_with_shape(to, from);
  RUNTIME(ShallowCopyDirect)(to, from, file, line);
}

void RUNTIME(CopyInAssign)(struct descriptor *copy, const struct descriptor *variable, POSITION) {
  RUNTIME(ShallowCopy)(copy, variable, file, line);
  for (int axis = 0; axis < copy->rank; axis++)
    copy->dimensions[axis].lower = variable->dimensions[axis].lower;
}

void RUNTIME(CopyOutAssign)(struct descriptor *variable, struct descriptor *copy, POSITION) {
  if (variable)
    RUNTIME(ShallowCopyDirect)(variable, copy, file, line);
  free(copy->base);
  copy->base = NULL;
}
