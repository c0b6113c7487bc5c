// User-defined mappers are the program's code, and call back for every member. So they run here,
// on the program's stack, and Java gets all that they produced at once.
#include "omptarget.h"
#include <stdlib.h>

enum { MAP_PRIVATE = 0x80, MAP_LITERAL = 0x100, MAP_ATTACH = 0x4000, FIRST_CAPACITY = 64 };
#define MAP_NON_CONTIGUOUS (INT64_C(1) << 44)

struct collector {
  struct components *components;
  int64_t capacity, parent, first_of_parent;
};

typedef void (*mapper_fn)(struct collector *, void *base, void *begin, int64_t size, int64_t type,
                          void *name);

EXPORT int64_t __tgt_mapper_num_components(struct collector *collector) {
  return collector->components->count - collector->first_of_parent;
}

EXPORT void __tgt_push_mapper_component(struct collector *collector, void *base, void *begin,
                                        int64_t size, int64_t type, void *name) {
  struct components *components = collector->components;
  if (UNLIKELY(components->count == collector->capacity)) {
    collector->capacity = collector->capacity ? 2 * collector->capacity : FIRST_CAPACITY;
    components->items =
        reallocarray(components->items, collector->capacity, sizeof *components->items);
    if (!components->items)
      fatal("out of memory after %lld components of a mapper", (long long)components->count);
  }
  components->items[components->count++] =
      (struct component){base, begin, size, type, name, collector->parent};
}

bool run_mappers(const struct kernel_arguments *arguments, struct components *components) {
  if (!arguments->mappers || (int32_t)arguments->count < 0)
    return false;
  bool found = false;
  *components = (struct components){0, NULL};
  struct collector collector = {.components = components};
  for (uint32_t entry = 0; entry < arguments->count; entry++) {
    mapper_fn mapper = (mapper_fn)arguments->mappers[entry];
    if (!mapper || arguments->sizes[entry] <= 0 ||
        arguments->types[entry] & (MAP_PRIVATE | MAP_LITERAL | MAP_ATTACH | MAP_NON_CONTIGUOUS))
      continue;
    found = true;
    collector.parent = entry;
    collector.first_of_parent = components->count;
    mapper(&collector, arguments->bases[entry], arguments->begins[entry], arguments->sizes[entry],
           arguments->types[entry], arguments->names ? arguments->names[entry] : NULL);
  }
  return found;
}
