// The runtime's entry points, for tests of what clang 22 does not emit.
#pragma once

#include "check.h"

enum {
  TO = 0x1,
  FROM = 0x2,
  ALWAYS = 0x4,
  DELETE = 0x8,
  POINTER_AND_OBJECT = 0x10,
  PARAMETER = 0x20,
  PRIVATE = 0x80,
  LITERAL = 0x100,
  ATTACH = 0x4000,
};

struct entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  void *address;
  const char *name;
  uint64_t size, data;
  void *auxiliary;
};

struct image {
  void *begin, *end;
  struct entry *entries_begin, *entries_end;
};

struct descriptor {
  int32_t image_count;
  struct image *images;
  struct entry *entries_begin, *entries_end;
};

struct kernel_arguments {
  uint32_t version, count;
  void **bases, **begins;
  long *sizes, *types;
  void **names, **mappers;
  uint64_t trip_count, flags;
  uint32_t teams[3], threads[3], dynamic_shared_bytes;
};

void __tgt_register_lib(struct descriptor *);
void __tgt_unregister_lib(struct descriptor *);
int __tgt_target_kernel(void *, long, int, int, void *, struct kernel_arguments *);
void __tgt_target_data_begin_mapper(void *, long, int, void **, void **, long *, long *, void **,
                                    void **);

// Reads the library that was built beside the program.
static inline char *read_library(const char *program, size_t *size) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", program);
  FILE *file = fopen(path, "rb");
  char *bytes = malloc(1 << 20);
  *size = fread(bytes, 1, 1 << 20, file);
  fclose(file);
  return bytes;
}

static inline struct descriptor *register_image(char *bytes, size_t size, struct entry *entries,
                                                int count) {
  struct image *image = malloc(sizeof *image);
  struct descriptor *descriptor = malloc(sizeof *descriptor);
  *image = (struct image){bytes, bytes + size, entries, entries + count};
  *descriptor = (struct descriptor){1, image, entries, entries + count};
  __tgt_register_lib(descriptor);
  return descriptor;
}
