// What builds on malloc, whichever heap that takes from.
#include "libc.h"

REPLACEABLE void *calloc(size_t count, size_t each) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, each, &bytes) ? NULL : malloc(bytes);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}

REPLACEABLE char *strndup(const char *text, size_t limit) {
  size_t length = strnlen(text, limit);
  char *copy = calloc(length + 1, 1);
  return copy ? __builtin_memcpy(copy, text, length) : NULL;
}

REPLACEABLE char *strdup(const char *text) { return strndup(text, SIZE_MAX); }
