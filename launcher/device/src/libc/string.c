// <string.h> and <strings.h>, in the C locale.
#include "libc.h"

// The back ends expand these in place.
REPLACEABLE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

REPLACEABLE void *memmove(void *to, const void *from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}

REPLACEABLE void *memset(void *to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}

REPLACEABLE void *mempcpy(void *to, const void *from, size_t bytes) {
  return (char *)__builtin_memcpy(to, from, bytes) + bytes;
}

REPLACEABLE void bzero(void *to, size_t bytes) { __builtin_memset(to, 0, bytes); }

REPLACEABLE int memcmp(const void *a, const void *b, size_t bytes) {
  const unsigned char *left = a, *right = b;
  for (size_t at = 0; at < bytes; at++)
    if (left[at] != right[at])
      return left[at] - right[at];
  return 0;
}

REPLACEABLE int bcmp(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes); }

REPLACEABLE void *memchr(const void *memory, int value, size_t bytes) {
  for (const char *at = memory; bytes > 0; at++, bytes--)
    if (*at == (char)value)
      return (void *)at;
  return NULL;
}

REPLACEABLE void *memrchr(const void *memory, int value, size_t bytes) {
  while (bytes-- > 0)
    if (((const char *)memory)[bytes] == (char)value)
      return (char *)memory + bytes;
  return NULL;
}

REPLACEABLE void *memccpy(void *to, const void *from, int stop, size_t bytes) {
  const char *found = memchr(from, stop, bytes);
  void *end = mempcpy(to, from, found ? (size_t)(found - (const char *)from) + 1 : bytes);
  return found ? end : NULL;
}

REPLACEABLE size_t strnlen(const char *text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

REPLACEABLE size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

static int compare(const char *a, const char *b, size_t limit, bool ignores_case) {
  for (size_t at = 0; at < limit; at++) {
    unsigned char left = a[at], right = b[at];
    left += ignores_case && left >= 'A' && left <= 'Z' ? 'a' - 'A' : 0;
    right += ignores_case && right >= 'A' && right <= 'Z' ? 'a' - 'A' : 0;
    if (left != right || !left)
      return left - right;
  }
  return 0;
}

REPLACEABLE int strcmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, false); }
REPLACEABLE int strcoll(const char *a, const char *b) { return strcmp(a, b); }
REPLACEABLE int strcasecmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, true); }

REPLACEABLE int strncmp(const char *a, const char *b, size_t limit) {
  return compare(a, b, limit, false);
}

REPLACEABLE int strncasecmp(const char *a, const char *b, size_t limit) {
  return compare(a, b, limit, true);
}

REPLACEABLE char *stpcpy(char *to, const char *from) {
  return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

REPLACEABLE char *stpncpy(char *to, const char *from, size_t room) {
  size_t length = strnlen(from, room);
  return __builtin_memset(mempcpy(to, from, length), 0, room - length);
}

REPLACEABLE char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }

REPLACEABLE char *strncpy(char *to, const char *from, size_t room) {
  return stpncpy(to, from, room), to;
}

REPLACEABLE char *strncat(char *to, const char *from, size_t limit) {
  *(char *)mempcpy(to + strlen(to), from, strnlen(from, limit)) = '\0';
  return to;
}

REPLACEABLE char *strcat(char *to, const char *from) { return strncat(to, from, SIZE_MAX); }

REPLACEABLE char *strchr(const char *text, int value) {
  return memchr(text, value, strlen(text) + 1);
}

REPLACEABLE char *strrchr(const char *text, int value) {
  return memrchr(text, value, strlen(text) + 1);
}

REPLACEABLE char *strstr(const char *text, const char *wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length) != 0; text++)
    if (!*text)
      return NULL;
  return (char *)text;
}

static size_t span(const char *text, const char *set, bool of_members) {
  size_t length = 0;
  while (text[length] && (strchr(set, text[length]) != NULL) == of_members)
    length++;
  return length;
}

REPLACEABLE size_t strspn(const char *text, const char *set) { return span(text, set, true); }
REPLACEABLE size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

REPLACEABLE char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? (char *)text : NULL;
}

REPLACEABLE char *strtok_r(char *text, const char *separators, char **rest) {
  text = text ?: *rest;
  text += strspn(text, separators);
  *rest = text + strcspn(text, separators);
  if (*rest == text)
    return NULL;
  if (**rest)
    *(*rest)++ = '\0';
  return text;
}
