// Comparing, searching and trimming text of any kind.
#include "runtime.h"

struct text {
  const char *characters;
  size_t length, width;
};

INLINE struct text text_at(const struct descriptor *it, size_t index) {
  size_t width = character_bytes(it->type);
  return (struct text){element_at(it, index), it->element_bytes / width, width};
}

// Beyond its end, text is blank.
INLINE uint32_t character_at(struct text it, size_t index) {
  if (index >= it.length)
    return ' ';
  return load_integer(it.characters + index * it.width, it.width) &
         UINT32_MAX >> (32 - 8 * it.width);
}

int __gantry_compare_text(const char *x, size_t x_length, const char *y, size_t y_length,
                          size_t width) {
  for (size_t index = 0; index < x_length || index < y_length; index++) {
    uint32_t left = character_at((struct text){x, x_length, width}, index);
    uint32_t right = character_at((struct text){y, y_length, width}, index);
    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

int RUNTIME(CharacterCompareScalar)(const struct descriptor *x, const struct descriptor *y) {
  struct text left = text_at(x, 0), right = text_at(y, 0);
  return __gantry_compare_text(x->base, left.length, y->base, right.length, left.width);
}

INLINE size_t trimmed_length(struct text it) {
  while (it.length && character_at(it, it.length - 1) == ' ')
    it.length--;
  return it.length;
}

enum search { SUBSTRING, MEMBER, STRANGER };

INLINE bool matches(enum search search, struct text it, size_t at, struct text other) {
  for (size_t index = 0; index < other.length; index++) {
    bool same =
        character_at(it, search == SUBSTRING ? at + index : at) == character_at(other, index);
    if (same != (search == SUBSTRING))
      return search == MEMBER;
  }
  return search != MEMBER;
}

// Returns a position that counts from 1, or 0.
INLINE size_t find(enum search search, struct text it, struct text other, bool backwards) {
  size_t needed = search == SUBSTRING ? other.length : 1;
  size_t places = it.length < needed ? 0 : it.length - needed + 1;
  for (size_t step = 0; step < places; step++) {
    size_t at = backwards ? places - 1 - step : step;
    if (matches(search, it, at, other))
      return at + 1;
  }
  return 0;
}

#define SEARCH_OF_KIND(name, search, width)                                                        \
  size_t RUNTIME(name##width)(const char *it, size_t length, const char *other,                    \
                              size_t other_length, bool backwards) {                               \
    return find(search, (struct text){it, length, width},                                          \
                (struct text){other, other_length, width}, backwards);                             \
  }

#define KIND(width)                                                                                \
  int RUNTIME(CharacterCompareScalar##width)(const char *x, const char *y, size_t x_length,        \
                                             size_t y_length) {                                    \
    return __gantry_compare_text(x, x_length, y, y_length, width);                                 \
  }                                                                                                \
  size_t RUNTIME(LenTrim##width)(const char *it, size_t length) {                                  \
    return trimmed_length((struct text){it, length, width});                                       \
  }                                                                                                \
  SEARCH_OF_KIND(Index, SUBSTRING, width)                                                          \
  SEARCH_OF_KIND(Scan, MEMBER, width)                                                              \
  SEARCH_OF_KIND(Verify, STRANGER, width)
KIND(1)
KIND(2)
KIND(4)

#define TEXT struct descriptor *result, const struct descriptor *it

// flang calls these for one element at a time, where BACK may be absent.
#define SEARCH(name, search)                                                                       \
  void RUNTIME(name)(TEXT, const struct descriptor *other, const struct descriptor *backwards,     \
                     int kind, POSITION) {                                                         \
    describe(result, type_of(INTEGERS, kind), kind, 0);                                            \
    allocate(result);                                                                              \
    store_integer(                                                                                 \
        result->base, kind,                                                                        \
        find(search, text_at(it, 0), text_at(other, 0), backwards && integer_at(backwards, 0)));   \
  }
SEARCH(Index, SUBSTRING)
SEARCH(Scan, MEMBER)
SEARCH(Verify, STRANGER)

void RUNTIME(Trim)(TEXT, POSITION) {
  describe(result, it->type, trimmed_length(text_at(it, 0)) * character_bytes(it->type), 0);
  allocate(result);
  copy_bytes(result->base, it->base, result->element_bytes);
}

void RUNTIME(Repeat)(TEXT, int64_t copies, POSITION) {
  require(copies >= 0, "REPEAT is asked for a negative number of copies");
  describe(result, it->type, copies * it->element_bytes, 0);
  allocate(result);
  for (size_t at = 0; at < result->element_bytes; at += it->element_bytes)
    copy_bytes(result->base + at, it->base, it->element_bytes);
}

static void adjust(TEXT, bool to_right) {
  describe_like(result, it, it->rank);
  allocate_with_shape(result, it);
  for (size_t index = 0, count = count_of(it); index < count; index++) {
    struct text text = text_at(it, index);
    size_t blanks = to_right ? text.length - trimmed_length(text) : 0;
    while (!to_right && blanks < text.length && character_at(text, blanks) == ' ')
      blanks++;
    size_t moved = blanks * text.width;
    char *element = element_at(result, index);
    fill_with_blanks(element, it->element_bytes, it->type);
    copy_bytes(element + (to_right ? moved : 0), text.characters + (to_right ? 0 : moved),
               it->element_bytes - moved);
  }
}

void RUNTIME(Adjustl)(TEXT, POSITION) { adjust(result, it, false); }
void RUNTIME(Adjustr)(TEXT, POSITION) { adjust(result, it, true); }
