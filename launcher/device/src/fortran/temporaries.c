// Values that pile up: an array constructor's, and those that FORALL and WHERE evaluate first.
#include "runtime.h"

// Returns room for `wanted` items, of which the first `used` are kept.
static void *grow(void *items, size_t *room, size_t used, size_t wanted, size_t item_bytes) {
  if (items && wanted <= *room)
    return items;
  *room = 2 * wanted;
  char *larger = __gantry_fortran_malloc(*room * item_bytes);
  copy_bytes(larger, items, used * item_bytes);
  free(items);
  return larger;
}

// flang leaves 80 bytes for this. It allocates the result itself if it knows the size.
struct constructor {
  struct descriptor *result;
  size_t used, room;
  bool grows, takes_first_length;
};

void RUNTIME(InitArrayConstructorVector)(struct constructor *it, struct descriptor *result,
                                         bool takes_first_length, POSITION) {
  *it = (struct constructor){result, 0, 0, !result->base && !count_of(result), takes_first_length};
}

static char *make_room(struct constructor *it, size_t count) {
  struct descriptor *result = it->result;
  if (it->grows) {
    result->base = grow(result->base, &it->room, it->used, it->used + count, result->element_bytes);
    set_extent(result, 0, it->used + count);
    set_strides(result);
  } else if (!result->base) {
    allocate(result);
  }
  it->used += count;
  return result->base + (it->used - count) * result->element_bytes;
}

void RUNTIME(PushArrayConstructorValue)(struct constructor *it, const struct descriptor *value) {
  struct descriptor *result = it->result;
  if (it->takes_first_length && !result->base)
    result->element_bytes = value->element_bytes;
  size_t count = count_of(value), bytes = result->element_bytes, given = value->element_bytes;
  char *element = make_room(it, count);
  for (size_t index = 0; index < count; index++, element += bytes)
    if (given < bytes) {
      copy_bytes(element, element_at(value, index), given);
      fill_with_blanks(element + given, bytes - given, result->type);
    } else {
      set_element(result, element, element_at(value, index));
    }
}

void RUNTIME(PushArrayConstructorSimpleScalar)(struct constructor *it, const void *value) {
  copy_bytes(make_room(it, 1), value, it->result->element_bytes);
}

struct stack {
  struct descriptor **items;
  size_t used, room;
};

void *RUNTIME(CreateDescriptorStack)(POSITION) {
  struct stack *it = __gantry_fortran_malloc(sizeof *it);
  *it = (struct stack){0};
  return it;
}

void RUNTIME(PushDescriptor)(struct stack *it, const struct descriptor *value) {
  it->items = grow(it->items, &it->room, it->used, it->used + 1, sizeof *it->items);
  it->items[it->used] = __gantry_fortran_malloc(bytes_of_descriptor(value));
  copy_bytes((char *)it->items[it->used++], (const char *)value, bytes_of_descriptor(value));
}

void RUNTIME(DescriptorAt)(struct stack *it, uint64_t index, struct descriptor *result) {
  copy_bytes((char *)result, (const char *)it->items[index], bytes_of_descriptor(it->items[index]));
}

void RUNTIME(DestroyDescriptorStack)(struct stack *it) {
  while (it->used)
    free(it->items[--it->used]);
  free(it->items);
  free(it);
}

void *RUNTIME(CreateValueStack)(POSITION) { return RUNTIME(CreateDescriptorStack)(file, line); }

void RUNTIME(PushValue)(struct stack *it, const struct descriptor *value) {
  RUNTIME(PushDescriptor)(it, value);
  struct descriptor *copy = it->items[it->used - 1];
  copy->attribute = ALLOCATABLE;
  allocate(copy);
  for (size_t index = 0, count = count_of(value); index < count; index++)
    set_element(copy, element_at(copy, index), element_at(value, index));
}

void RUNTIME(ValueAt)(struct stack *it, uint64_t index, struct descriptor *result) {
  RUNTIME(DescriptorAt)(it, index, result);
}

void RUNTIME(DestroyValueStack)(struct stack *it) {
  for (size_t index = 0; index < it->used; index++)
    deallocate(it->items[index]);
  RUNTIME(DestroyDescriptorStack)(it);
}
