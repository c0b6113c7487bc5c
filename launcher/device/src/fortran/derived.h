// flang's description of a derived type, as __fortran_type_info.mod declares it, and a walk over
// the components of its objects.
#pragma once

#include "descriptor.h"

// The tables hold Fortran pointers. One to a derived type has an addendum of two words.
#define TABLE_POINTER(axes, addendum_words)                                                        \
  struct {                                                                                         \
    DESCRIPTOR_HEAD;                                                                               \
    struct dimension dimensions[axes];                                                             \
    uint64_t addendum[addendum_words];                                                             \
  }

struct table_value {
  uint8_t genre;
  int64_t value;
};

enum genre { DATA_COMPONENT = 1, POINTER_COMPONENT, ALLOCATABLE_COMPONENT };
enum category { INTEGERS, UNSIGNEDS, REALS, COMPLEXES, TEXTS, LOGICALS, RECORDS };

struct component {
  TABLE_POINTER(0, 0) name;
  uint8_t genre, category, kind, rank;
  uint64_t offset;
  struct table_value length;
  TABLE_POINTER(0, 2) derived;
  TABLE_POINTER(1, 2) length_values;
  TABLE_POINTER(2, 2) bounds;
  const char *initial_value;
};

struct procedure_component {
  TABLE_POINTER(0, 0) name;
  uint64_t offset;
  void *initial_value;
};

// Bits of `special_bindings`.
enum { BINDS_OUTPUT = 1 << 5 | 1 << 6 };

struct derived {
  TABLE_POINTER(1, 2) bindings;
  TABLE_POINTER(0, 0) name;
  uint64_t bytes;
  TABLE_POINTER(0, 2) uninstantiated;
  TABLE_POINTER(1, 0) kind_values;
  TABLE_POINTER(1, 0) length_kinds;
  TABLE_POINTER(1, 2) components;
  TABLE_POINTER(1, 2) procedures;
  TABLE_POINTER(1, 2) special;
  uint32_t special_bindings;
  bool has_parent, needs_no_initialization, needs_no_destruction, needs_no_finalization,
      has_no_defined_assignment;
};

#define TABLE_LENGTH(table) ((table).base ? (size_t)(table).dimensions[0].extent : 0)

static inline const struct derived **addendum_of(const struct descriptor *it) {
  return (const struct derived **)&it->dimensions[it->rank];
}

// Returns null for an intrinsic type.
static inline const struct derived *derived_of(const struct descriptor *it) {
  return it->type == DERIVED && it->extra & HAS_ADDENDUM ? *addendum_of(it) : NULL;
}

static inline const struct derived *derived_of_component(const struct component *it) {
  return it->category == RECORDS ? (const struct derived *)it->derived.base : NULL;
}

static inline int type_of(enum category category, int kind) {
  int real = kind == 2    ? HALF
             : kind == 3  ? BFLOAT
             : kind == 4  ? FLOAT
             : kind == 8  ? DOUBLE
             : kind == 10 ? EXTENDED
                          : QUAD;
  switch (category) {
  case INTEGERS:
    return INT8 + __builtin_ctz(kind);
  case UNSIGNEDS:
    return UINT8 + __builtin_ctz(kind);
  case REALS:
    return real;
  case COMPLEXES:
    return real + COMPLEX32 - FLOAT;
  case TEXTS:
    return kind == 1 ? CHARACTER : kind == 2 ? CHARACTER_2 : CHARACTER_4;
  case LOGICALS:
    return kind == 1 ? LOGICAL : LOGICAL8 + __builtin_ctz(kind);
  default:
    return DERIVED;
  }
}

// For text, that is one character's.
static inline size_t bytes_of_kind(enum category category, int kind) {
  return (kind == 3 ? 2 : kind == 10 ? 16 : kind) * (category == COMPLEXES ? 2 : 1);
}

static inline size_t element_bytes_of_component(const struct component *it) {
  if (it->category == RECORDS)
    return it->derived.base ? derived_of_component(it)->bytes : 0;
  return bytes_of_kind(it->category, it->kind) * (it->category == TEXTS ? it->length.value : 1);
}

// Only for a component that is neither a pointer nor allocatable.
static inline size_t count_of_component(const struct component *it) {
  const struct table_value *bounds = (const struct table_value *)it->bounds.base;
  size_t count = 1;
  for (int axis = 0; axis < it->rank; axis++, bounds += 2)
    count *= bounds[1].value < bounds[0].value ? 0 : bounds[1].value - bounds[0].value + 1;
  return count;
}

// A walk has a stack of its own, since a recursive function costs every GPU thread a large one.
enum { MAX_NESTING = 16 };

struct walk {
  int depth;
  struct level {
    char *objects;
    const struct derived *type;
    size_t count, step;
  } levels[MAX_NESTING];
};

// Makes the walk visit some contiguous objects next. Returns false if they lie too deep.
static inline bool walk_into(struct walk *walk, char *objects, const struct derived *type,
                             size_t count) {
  if (walk->depth == MAX_NESTING)
    return false;
  walk->levels[walk->depth++] = (struct level){objects, type, count, 0};
  return true;
}

// Returns the next component of the innermost objects and sets `*address` to its storage. After
// their last, it leaves them and returns null. The walk has ended once its depth is 0.
static inline const struct component *walk_on(struct walk *walk, char **address) {
  struct level *level = &walk->levels[walk->depth - 1];
  size_t each = TABLE_LENGTH(level->type->components), step = level->step++;
  if (step == each * level->count) {
    walk->depth--;
    return NULL;
  }
  const struct component *it = (const struct component *)level->type->components.base + step % each;
  *address = level->objects + step / each * level->type->bytes + it->offset;
  return it;
}
