// User-defined mappers are the program's code, and call back for every member. So they run here,
// on the program's stack, and Java gets all that they produced at once.
#include "omptarget.h"
#include <stdlib.h>

enum {
  MAP_POINTER_AND_OBJECT = 0x10,
  MAP_PRIVATE = 0x80,
  MAP_LITERAL = 0x100,
  MAP_ATTACH = 0x4000
};
enum { FIRST_CAPACITY = 64, JOINED_WITHIN = 4 };
#define MAP_ALL_BUT_MEMBER_OF ((INT64_C(1) << 48) - 1)
#define MAP_NON_CONTIGUOUS (INT64_C(1) << 44)

struct collector {
  struct components *components;
  int64_t capacity, parent, first_of_parent;
  const char *item_begin, *item_end;
};

typedef void (*mapper_fn)(struct collector *, void *base, void *begin, int64_t size, int64_t type,
                          void *name);

EXPORT int64_t __tgt_mapper_num_components(struct collector *collector) {
  return collector->components->count - collector->first_of_parent;
}

// A mapper repeats a few components for each element of an array. Where one goes on from its like
// in the element before, the two become one, so that flat records cost no memory by their number.
static bool join(struct collector *collector, char *begin, int64_t size, int64_t type, void *name) {
  if (type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH) || size <= 0 || begin <= collector->item_begin ||
      size > collector->item_end - begin)
    return false;
  struct components *components = collector->components;
  for (int64_t at = components->count - 1;
       at > collector->first_of_parent && at >= components->count - JOINED_WITHIN; at--) {
    struct component *earlier = &components->items[at];
    if ((char *)earlier->begin + earlier->size == begin && earlier->name == name &&
        (char *)earlier->begin >= collector->item_begin &&
        !((earlier->type ^ type) & MAP_ALL_BUT_MEMBER_OF)) {
      earlier->size += size;
      return true;
    }
  }
  return false;
}

EXPORT void __tgt_push_mapper_component(struct collector *collector, void *base, void *begin,
                                        int64_t size, int64_t type, void *name) {
  struct components *components = collector->components;
  if (join(collector, begin, size, type, name))
    return;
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
    collector.item_begin = arguments->begins[entry];
    collector.item_end = collector.item_begin + arguments->sizes[entry];
    mapper(&collector, arguments->bases[entry], arguments->begins[entry], arguments->sizes[entry],
           arguments->types[entry], arguments->names ? arguments->names[entry] : NULL);
  }
  return found;
}
