// Objects of derived types: default values, allocatable components and dynamic types.
#include "runtime.h"

static void enter(struct walk *walk, char *objects, const struct derived *type, size_t count) {
  require(walk_into(walk, objects, type, count),
          "components are nested more than 16 deep, which is the most on a GPU");
}

static void initialize_procedures(char *objects, const struct derived *type, size_t count) {
  const struct procedure_component *all = (const void *)type->procedures.base;
  for (size_t object = 0; object < count; object++)
    for (size_t index = 0; index < TABLE_LENGTH(type->procedures); index++)
      *(void **)(objects + object * type->bytes + all[index].offset) = all[index].initial_value;
}

static void nullify_component(struct descriptor *it, const struct component *component) {
  describe(it, type_of(component->category, component->kind), element_bytes_of_component(component),
           component->rank);
  it->attribute = component->genre == POINTER_COMPONENT ? POINTER : ALLOCATABLE;
  for (int axis = 0; axis < it->rank; axis++)
    set_extent(it, axis, 0);
  if (component->category == RECORDS)
    set_derived(it, derived_of_component(component));
}

void __gantry_initialize_objects(char *objects, const struct derived *type, size_t count) {
  struct walk walk;
  walk.depth = 0;
  enter(&walk, objects, type, count);
  initialize_procedures(objects, type, count);
  while (walk.depth) {
    char *at;
    const struct component *it = walk_on(&walk, &at);
    if (!it)
      continue;
    const struct derived *inner = derived_of_component(it);
    if (it->genre == DATA_COMPONENT && it->initial_value) {
      copy_bytes(at, it->initial_value, count_of_component(it) * element_bytes_of_component(it));
    } else if (it->genre == POINTER_COMPONENT && it->initial_value) {
      copy_bytes(at, it->initial_value, bytes_of_descriptor((const void *)it->initial_value));
    } else if (it->genre != DATA_COMPONENT) {
      nullify_component((struct descriptor *)at, it);
    } else if (inner && !inner->needs_no_initialization) {
      enter(&walk, at, inner, count_of_component(it));
      initialize_procedures(at, inner, count_of_component(it));
    }
  }
}

// Goes into a component that lies within its object, if that owns memory.
static void enter_if_owning(struct walk *walk, const struct component *it, char *at) {
  const struct derived *inner = derived_of_component(it);
  if (it->genre == DATA_COMPONENT && inner && !inner->needs_no_destruction)
    enter(walk, at, inner, count_of_component(it));
}

void __gantry_separate_objects(char *objects, const struct derived *type, size_t count) {
  struct walk walk;
  walk.depth = 0;
  enter(&walk, objects, type, count);
  while (walk.depth) {
    char *at;
    const struct component *it = walk_on(&walk, &at);
    if (!it)
      continue;
    enter_if_owning(&walk, it, at);
    struct descriptor *array = (struct descriptor *)at;
    if (it->genre != ALLOCATABLE_COMPONENT || !array->base)
      continue;
    const char *original = array->base;
    allocate(array);
    copy_bytes(array->base, original, count_of(array) * array->element_bytes);
    if (owning_type_of(array))
      enter(&walk, array->base, derived_of(array), count_of(array));
  }
}

void __gantry_destroy_objects(char *objects, const struct derived *type, size_t count) {
  require(type->needs_no_finalization, "a GPU cannot run the final procedure of a derived type");
  struct walk walk;
  walk.depth = 0;
  uint32_t allocated_levels = 0; // Their objects are freed when the walk leaves them.
  enter(&walk, objects, type, count);
  while (walk.depth) {
    char *at;
    const struct component *it = walk_on(&walk, &at);
    if (!it) {
      if (allocated_levels >> walk.depth & 1)
        free(walk.levels[walk.depth].objects);
      allocated_levels &= ~(1u << walk.depth);
      continue;
    }
    enter_if_owning(&walk, it, at);
    struct descriptor *array = (struct descriptor *)at;
    if (it->genre != ALLOCATABLE_COMPONENT || !array->base)
      continue;
    if (owning_type_of(array)) {
      allocated_levels |= 1u << walk.depth;
      enter(&walk, array->base, derived_of(array), count_of(array));
    } else {
      free(array->base);
    }
    array->base = NULL;
  }
}

void RUNTIME(Initialize)(const struct descriptor *it, POSITION) {
  const struct derived *type = derived_of(it);
  if (type && !type->needs_no_initialization)
    for (size_t index = 0, count = count_of(it); index < count; index++)
      __gantry_initialize_objects(element_at(it, index), type, 1);
}

// A private copy gets allocatable components of the original's shapes. Their values are free.
void RUNTIME(InitializeClone)(const struct descriptor *clone, const struct descriptor *original,
                              POSITION) {
  if (!owning_type_of(clone))
    return;
  for (size_t index = 0, count = count_of(clone); index < count; index++) {
    char *object = element_at(clone, index);
    const char *model = element_at(original, index);
    struct walk walk;
    walk.depth = 0;
    enter(&walk, object, derived_of(clone), 1);
    while (walk.depth) {
      char *at;
      const struct component *it = walk_on(&walk, &at);
      if (!it)
        continue;
      enter_if_owning(&walk, it, at);
      const struct descriptor *array = (const struct descriptor *)(model + (at - object));
      if (it->genre == ALLOCATABLE_COMPONENT && array->base) {
        // The original may be mapped, and then has the host's address for its type.
        for (int axis = 0; axis < it->rank; axis++)
          ((struct descriptor *)at)->dimensions[axis] = array->dimensions[axis];
        ((struct descriptor *)at)->element_bytes = array->element_bytes;
        allocate((struct descriptor *)at);
        RUNTIME(Initialize)((struct descriptor *)at, file, line);
      }
    }
  }
}

void RUNTIME(Destroy)(const struct descriptor *it) { destroy_elements(it); }
void RUNTIME(DestroyWithoutFinalization)(const struct descriptor *it) { destroy_elements(it); }

static bool extends(const struct derived *type, const struct derived *ancestor) {
  while (type && type != ancestor)
    type = type->has_parent ? derived_of_component((const void *)type->components.base) : NULL;
  return type;
}

bool RUNTIME(ClassIs)(const struct descriptor *it, const struct derived *type) {
  return extends(derived_of(it), type);
}

bool RUNTIME(SameTypeAs)(const struct descriptor *a, const struct descriptor *b) {
  return a->type == b->type && derived_of(a) == derived_of(b);
}

bool RUNTIME(ExtendsTypeOf)(const struct descriptor *it, const struct descriptor *mold) {
  return extends(derived_of(it), derived_of(mold));
}
