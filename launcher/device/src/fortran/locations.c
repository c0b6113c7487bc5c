// MAXLOC, MINLOC and FINDLOC.
#include "number.h"

enum order { LESS = -1, EQUAL, GREATER, UNORDERED };

struct search {
  const struct descriptor *array, *mask;
  const struct descriptor *value; // Null in a search for an extreme.
  enum order wanted;
  bool backwards;
};

static enum order compare(const struct descriptor *x, const char *at_x, const struct descriptor *y,
                          const char *at_y) {
  if (is_text(x->type)) {
    size_t width = character_bytes(x->type);
    return __gantry_compare_text(at_x, x->element_bytes / width, at_y, y->element_bytes / width,
                                 width);
  }
  struct number a = load_number(at_x, usable_type_of(x)), b = load_number(at_y, usable_type_of(y));
  if (!is_floating(x->type) && !is_floating(y->type))
    return (a.integer > b.integer) - (a.integer < b.integer);
  return a.real < b.real                                  ? LESS
         : a.real > b.real                                ? GREATER
         : a.real == b.real && a.imaginary == b.imaginary ? EQUAL
                                                          : UNORDERED;
}

// Returns a place in the run, counted from 1, or 0. A NaN is an extreme only if all are.
static size_t find(struct search search, struct run run) {
  const struct descriptor *array = search.array;
  const char *best = NULL;
  size_t found = 0;
  for (size_t step = 0; step < run.count; step++) {
    size_t place = search.backwards ? run.count - 1 - step : step;
    if (!is_selected(search.mask, index_in(run, place)))
      continue;
    const char *element = element_at(array, index_in(run, place));
    if (search.value) {
      if (compare(array, element, search.value, search.value->base) == EQUAL)
        return place + 1;
      continue;
    }
    enum order order = best ? compare(array, element, array, best) : search.wanted;
    if (order == search.wanted ||
        (order == UNORDERED && compare(array, element, array, element) == EQUAL)) {
      best = element;
      found = place + 1;
    }
  }
  return found;
}

static void find_in_all(struct descriptor *result, int kind, struct search search) {
  const struct descriptor *array = search.array;
  describe(result, type_of(INTEGERS, kind), kind, 1);
  allocate_vector(result, array->rank);
  size_t found = find(search, whole(array));
  for (int axis = 0; axis < array->rank; axis++)
    store_integer(element_at(result, axis), kind,
                  found ? (found - 1) / count_below(array, axis) % extent_of(array, axis) + 1 : 0);
}

static void find_along(struct descriptor *result, int kind, int dimension, struct search search) {
  int axis = axis_of(dimension, search.array->rank);
  describe(result, type_of(INTEGERS, kind), kind, search.array->rank - 1);
  allocate_for_runs(result, search.array, axis);
  for (size_t index = 0, count = count_of(result); index < count; index++)
    store_integer(result->base + index * kind, kind,
                  find(search, run_along(search.array, axis, index)));
}

#define ARRAY struct descriptor *result, const struct descriptor *array
#define OPTIONS POSITION, const struct descriptor *mask, bool backwards
#define SEARCH(value, wanted) ((struct search){array, mask, value, wanted, backwards})

#define EXTREMES(name, ...)                                                                        \
  void RUNTIME(Maxloc##name)(ARRAY, int kind, OPTIONS) {                                           \
    find_in_all(result, kind, SEARCH(NULL, GREATER));                                              \
  }                                                                                                \
  void RUNTIME(Minloc##name)(ARRAY, int kind, OPTIONS) {                                           \
    find_in_all(result, kind, SEARCH(NULL, LESS));                                                 \
  }
FOR_EACH_ORDERED(EXTREMES)
EXTREMES(Character)

void RUNTIME(MaxlocDim)(ARRAY, int kind, int dimension, OPTIONS) {
  find_along(result, kind, dimension, SEARCH(NULL, GREATER));
}

void RUNTIME(MinlocDim)(ARRAY, int kind, int dimension, OPTIONS) {
  find_along(result, kind, dimension, SEARCH(NULL, LESS));
}

void RUNTIME(Findloc)(ARRAY, const struct descriptor *value, int kind, OPTIONS) {
  find_in_all(result, kind, SEARCH(value, EQUAL));
}

void RUNTIME(FindlocDim)(ARRAY, const struct descriptor *value, int kind, int dimension, OPTIONS) {
  find_along(result, kind, dimension, SEARCH(value, EQUAL));
}

// MAXVAL and MINVAL of text. That of no text is the least or the greatest that there can be.
static void copy_extreme_text(struct descriptor *result, struct search search) {
  size_t found = find(search, whole(search.array));
  describe_like(result, search.array, 0);
  allocate(result);
  if (found)
    copy_bytes(result->base, element_at(search.array, found - 1), result->element_bytes);
  else
    __builtin_memset(result->base, search.wanted == GREATER ? 0 : 0xFF, result->element_bytes);
}

void RUNTIME(MaxvalCharacter)(ARRAY, POSITION, const struct descriptor *mask) {
  copy_extreme_text(result, (struct search){array, mask, NULL, GREATER, false});
}

void RUNTIME(MinvalCharacter)(ARRAY, POSITION, const struct descriptor *mask) {
  copy_extreme_text(result, (struct search){array, mask, NULL, LESS, false});
}
