// Looks at up to eight bytes at once. A mask has 0xFF in each byte that it means.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A part of a range that crosses no multiple of eight.
struct piece {
  uintptr_t at;
  size_t size;
};

static inline struct piece piece_at(uintptr_t at, uintptr_t end) {
  size_t room = 8 - at % 8;
  return (struct piece){at, at >= end ? 0 : end - at < room ? end - at : room};
}

#define FOR_EACH_PIECE(piece, begin, end)                                                          \
  for (struct piece piece = piece_at(begin, end); piece.size;                                      \
       piece = piece_at(piece.at + piece.size, end))

static inline uint64_t get(const void *from, size_t size) {
  uint64_t word = 0;
  if (size == 8)
    memcpy(&word, from, 8);
  else
    for (size_t index = 0; index < size; index++)
      word |= (uint64_t)((const uint8_t *)from)[index] << 8 * index;
  return word;
}

static inline void put(void *to, uint64_t word, size_t size) {
  if (size == 8)
    memcpy(to, &word, 8);
  else
    for (size_t index = 0; index < size; index++)
      ((uint8_t *)to)[index] = (uint8_t)(word >> 8 * index);
}

static inline uint64_t each(uint8_t byte) { return UINT64_C(0x0101010101010101) * byte; }

static inline uint64_t first_bytes(size_t size) { return UINT64_MAX >> (64 - 8 * size); }

static inline uint64_t nonzero(uint64_t word) {
  return (((((word & each(0x7F)) + each(0x7F)) | word) & each(0x80)) >> 7) * 0xFF;
}

static inline uint64_t having(uint64_t states, uint8_t any_of) {
  return nonzero(states & each(any_of));
}

static inline size_t first_of(uint64_t mask) { return (size_t)__builtin_ctzll(mask) / 8; }

// What memory holds from an address on, where nothing has written it. Memory.java has the same.
static inline uint64_t poison_at(uintptr_t address) {
  return __builtin_rotateright64(UINT64_C(0x7FF5A5A57FF5A5A5), 8 * (address % 8));
}

// Returns the bytes of a mask if they all still hold poison. A library may have written them.
static inline uint64_t if_poison(uint64_t mask, uint64_t word, uintptr_t address) {
  uint64_t changed = nonzero(word ^ poison_at(address)) & mask;
  uint64_t low = first_bytes(address % 8 < 4 ? 4 - address % 8 : 8);
  return mask & ((changed & low ? 0 : low) | (changed & ~low ? 0 : ~low));
}
