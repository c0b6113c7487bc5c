// ALLOCATE, DEALLOCATE and pointers.
#include "runtime.h"

void RUNTIME(Initialize)(const struct descriptor *it, POSITION);
void RUNTIME(AssignTemporary)(struct descriptor *to, const struct descriptor *from, POSITION);

// The values of STAT, which are the host's.
enum status { DONE = 0, NOT_ALLOCATED = 11, ALLOCATED_ALREADY = 12, NO_MEMORY = 19 };

#define HANDLING bool has_status, const struct descriptor *message, POSITION

// The linker sends flang's own calls of malloc here too, since it checks none of them.
__attribute__((noinline)) void *__gantry_fortran_malloc(size_t bytes) {
  void *memory = malloc(bytes ?: 1);
  if (!memory)
    __gantry_fail_for_memory(bytes);
  return memory;
}

static int report(enum status status, const char *cause, bool has_status,
                  const struct descriptor *message) {
  require(has_status, cause);
  for (size_t at = 0; message && at < message->element_bytes; at++)
    message->base[at] = *cause ? *cause++ : ' ';
  return status;
}

static int take_memory(struct descriptor *it, bool has_status, const struct descriptor *message) {
  if (it->attribute == ALLOCATABLE && it->base)
    return report(ALLOCATED_ALREADY, "ALLOCATE meets an object that is allocated already",
                  has_status, message);
  size_t bytes = set_strides(it);
  it->base = has_status ? malloc(bytes ?: 1) : __gantry_fortran_malloc(bytes);
  return it->base ? DONE : report(NO_MEMORY, "the device heap has no room", true, message);
}

int RUNTIME(PointerAllocate)(struct descriptor *it, HANDLING, void *copier UNUSED) {
  int status = take_memory(it, has_status, message);
  if (status == DONE)
    RUNTIME(Initialize)(it, file, line);
  return status;
}

int RUNTIME(AllocatableAllocate)(struct descriptor *it, int64_t *stream UNUSED, HANDLING,
                                 void *copier) {
  return RUNTIME(PointerAllocate)(it, has_status, message, file, line, copier);
}

int RUNTIME(PointerAllocateSource)(struct descriptor *it, const struct descriptor *source,
                                   HANDLING) {
  int status = take_memory(it, has_status, message);
  if (status == DONE) {
    uint8_t attribute = it->attribute;
    it->attribute = PLAIN; // It keeps its shape and length.
    RUNTIME(AssignTemporary)(it, source, file, line);
    it->attribute = attribute;
  }
  return status;
}

int RUNTIME(PointerDeallocate)(struct descriptor *it, HANDLING) {
  if (!it->base)
    return report(NOT_ALLOCATED, "DEALLOCATE meets an object that is not allocated", has_status,
                  message);
  deallocate(it);
  return DONE;
}

// What is deallocated or moved away goes back to its declared type, which may be none.
static void reset_type(struct descriptor *it, const struct derived *declared) {
  enum { UNLIMITED = -1 };
  it->type = declared ? DERIVED : UNLIMITED;
  it->element_bytes = declared ? declared->bytes : 0;
  set_derived(it, declared);
}

int RUNTIME(PointerDeallocatePolymorphic)(struct descriptor *it, const struct derived *declared,
                                          HANDLING) {
  int status = RUNTIME(PointerDeallocate)(it, has_status, message, file, line);
  if (status == DONE)
    reset_type(it, declared);
  return status;
}

void RUNTIME(PointerSetBounds)(struct descriptor *it, int axis, int64_t lower, int64_t upper) {
  if (it->attribute == ALLOCATABLE && it->base)
    return;
  set_extent(it, axis, upper - lower + 1);
  it->dimensions[axis].lower = upper < lower ? 1 : lower;
}

// The bounds are the mold's, unless the statement goes on to set others.
void RUNTIME(PointerApplyMold)(struct descriptor *it, const struct descriptor *mold, int rank) {
  uint8_t attribute = it->attribute;
  if (attribute == ALLOCATABLE && it->base)
    return;
  size_t length = is_text(it->type) ? it->element_bytes : 0;
  bool is_polymorphic = it->extra & HAS_ADDENDUM;
  describe(it, mold->type, length ?: mold->element_bytes, rank);
  it->attribute = attribute;
  if (is_polymorphic)
    set_derived(it, derived_of(mold));
  for (int axis = 0; axis < mold->rank; axis++)
    it->dimensions[axis] = mold->dimensions[axis];
}

#define SAME_AS(name, other)                                                                       \
  typeof(RUNTIME(other)) RUNTIME(name) __attribute__((alias("_FortranA" #other)))
SAME_AS(AllocatableAllocateSource, PointerAllocateSource);
SAME_AS(AllocatableDeallocate, PointerDeallocate);
SAME_AS(AllocatableDeallocatePolymorphic, PointerDeallocatePolymorphic);
SAME_AS(AllocatableSetBounds, PointerSetBounds);
SAME_AS(AllocatableApplyMold, PointerApplyMold);

#define SHAPE int rank, int corank UNUSED

void RUNTIME(AllocatableInitIntrinsicForAllocate)(struct descriptor *it, enum category category,
                                                  int kind, SHAPE) {
  if (!it->base)
    describe(it, type_of(category, kind), bytes_of_kind(category, kind), rank);
}

void RUNTIME(AllocatableInitCharacterForAllocate)(struct descriptor *it, int64_t length, int kind,
                                                  SHAPE) {
  if (!it->base)
    describe(it, type_of(TEXTS, kind), length > 0 ? length * kind : 0, rank);
}

void RUNTIME(AllocatableInitDerivedForAllocate)(struct descriptor *it, const struct derived *type,
                                                SHAPE) {
  if (!it->base) {
    describe(it, DERIVED, type->bytes, rank);
    set_derived(it, type);
  }
}

void RUNTIME(PointerNullifyIntrinsic)(struct descriptor *it, enum category category, int kind,
                                      SHAPE) {
  it->base = NULL;
  RUNTIME(AllocatableInitIntrinsicForAllocate)(it, category, kind, rank, corank);
  it->attribute = POINTER;
}

void RUNTIME(PointerNullifyCharacter)(struct descriptor *it, int64_t length, int kind, SHAPE) {
  it->base = NULL;
  RUNTIME(AllocatableInitCharacterForAllocate)(it, length, kind, rank, corank);
  it->attribute = POINTER;
}

void RUNTIME(PointerNullifyDerived)(struct descriptor *it, const struct derived *type, SHAPE) {
  it->base = NULL;
  RUNTIME(AllocatableInitDerivedForAllocate)(it, type, rank, corank);
  it->attribute = POINTER;
}

// Only a descriptor with an addendum has room for one.
static void take_over(struct descriptor *it, const struct descriptor *other, int rank) {
  uint8_t attribute = it->attribute;
  bool has_addendum = it->extra & HAS_ADDENDUM;
  describe(it, other->type, other->element_bytes, rank);
  it->base = other->base;
  it->attribute = attribute;
  for (int axis = 0; axis < rank && axis < other->rank; axis++)
    it->dimensions[axis] = other->dimensions[axis];
  if (has_addendum)
    set_derived(it, derived_of(other));
}

int RUNTIME(MoveAlloc)(struct descriptor *to, struct descriptor *from,
                       const struct derived *declared, bool has_status UNUSED,
                       const struct descriptor *message UNUSED, POSITION) {
  if (to->base)
    deallocate(to);
  if (from->base) {
    take_over(to, from, from->rank);
    from->base = NULL;
    if (declared)
      reset_type(from, declared);
  }
  return DONE;
}

void RUNTIME(PointerAssociateScalar)(struct descriptor *it, void *target) { it->base = target; }

void RUNTIME(PointerAssociate)(struct descriptor *it, const struct descriptor *target) {
  take_over(it, target, target->rank);
}

void RUNTIME(PointerAssociateLowerBounds)(struct descriptor *it, const struct descriptor *target,
                                          const struct descriptor *lower) {
  take_over(it, target, target->rank);
  for (int axis = 0; axis < it->rank; axis++)
    it->dimensions[axis].lower = extent_of(it, axis) ? integer_at(lower, axis) : 1;
}

void RUNTIME(PointerAssociateRemapping)(struct descriptor *it, const struct descriptor *target,
                                        const struct descriptor *bounds, POSITION) {
  int64_t stride = target->dimensions[0].stride;
  take_over(it, target, it->rank);
  for (int axis = 0; axis < it->rank; stride *= extent_of(it, axis++)) {
    RUNTIME(PointerSetBounds)(it, axis, integer_at(bounds, 2 * axis),
                              integer_at(bounds, 2 * axis + 1));
    it->dimensions[axis].stride = stride;
  }
}

void RUNTIME(PointerAssociateRemappingMonomorphic)(struct descriptor *it,
                                                   const struct descriptor *target,
                                                   const struct descriptor *bounds, POSITION) {
  const struct derived *declared = derived_of(it);
  RUNTIME(PointerAssociateRemapping)(it, target, bounds, file, line);
  if (declared)
    reset_type(it, declared);
}

bool RUNTIME(PointerIsAssociatedWith)(const struct descriptor *it,
                                      const struct descriptor *target) {
  if (!target || !it->base)
    return it->base;
  if (it->base != target->base || it->rank != target->rank || !count_of(target) ||
      (!target->element_bytes && target->type != DERIVED))
    return false;
  for (int axis = 0; axis < it->rank; axis++)
    if (extent_of(it, axis) != extent_of(target, axis) ||
        (extent_of(it, axis) > 1 && it->dimensions[axis].stride != target->dimensions[axis].stride))
      return false;
  return true;
}
