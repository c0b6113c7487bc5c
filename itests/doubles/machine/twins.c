// Finds an image's twin by the image's checksum, as cksum(1) gives it.
#include "inside.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

size_t image_bytes(const void *image) {
  if (memcmp(image, ELFMAG, SELFMAG) != 0)
    return strstr(image, ".version") ? strlen(image) : 0;
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  size_t sections = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  size_t segments = header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr);
  return sections > segments ? sections : segments;
}

static uint32_t add_byte(uint32_t sum, uint8_t byte) {
  sum ^= (uint32_t)byte << 24;
  for (int bit = 0; bit < 8; bit++)
    sum = sum << 1 ^ (sum >> 31 ? 0x04C11DB7 : 0);
  return sum;
}

static uint32_t checksum(const uint8_t *bytes, size_t count) {
  uint32_t sum = 0;
  for (size_t index = 0; index < count; index++)
    sum = add_byte(sum, bytes[index]);
  for (; count; count >>= 8)
    sum = add_byte(sum, count);
  return ~sum;
}

static char *bound(struct twin *twin, const char *name) {
  return *(char **)dlsym(twin->library, name);
}

static uint32_t checksum_of_file(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  off_t bytes = lseek(file, 0, SEEK_END);
  void *content = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return content == MAP_FAILED ? 0 : checksum(content, bytes);
}

static int open_twin(char path[PATH_MAX], uint32_t key) {
  snprintf(path, PATH_MAX, "%s/%u.so", getenv("GPU_DOUBLE_TWINS") ?: ".", key);
  return open(path, O_RDONLY | O_CLOEXEC);
}

struct twin *twin_load(const void *image, void *owner) {
  char path[PATH_MAX];
  int original = open_twin(path, checksum(image, image_bytes(image)));
  // What is compiled at run time has no twin of its own, and takes that of its bitcode.
  const char *stand_in = getenv("GPU_DOUBLE_IMAGE");
  if (original < 0 && stand_in)
    original = open_twin(path, checksum_of_file(stand_in));
  if (original < 0) {
    complain("there is no twin %s", path);
    return NULL;
  }
  struct twin *twin = zeroed(sizeof *twin);
  twin->file = memfd_create("twin", MFD_CLOEXEC);
  while (sendfile(twin->file, original, NULL, 1 << 30) > 0)
    ;
  close(original);
  // The loader goes by names, and this one differs from those that the host driver makes. It has
  // to mean the same file to a debugger, which would wait for ever on a pipe of its own.
  snprintf(path, sizeof path, "/proc/%d/task/%d/fd/%d", getpid(), gettid(), twin->file);
  if (!(twin->library = dlopen(path, RTLD_NOW))) {
    complain("%s", dlerror());
    abort();
  }
  twin->begin = bound(twin, "twin_begin");
  twin->end = bound(twin, "twin_end");
  twin->shared = bound(twin, "twin_shared_begin");
  twin->shared_bytes = bound(twin, "twin_shared_end") - twin->shared;
  twin->dynamic_shared = bound(twin, "twin_dynamic_shared");
  memory_add((struct range){twin->begin, twin->end - twin->begin, RANGE_IMAGE, owner});
  return twin;
}

void twin_unload(struct twin *twin) {
  memory_remove(twin->begin);
  dlclose(twin->library);
  close(twin->file);
  free(twin);
}

const struct kernel *twin_kernel(struct twin *twin, const char *name) {
  char symbol[4096];
  snprintf(symbol, sizeof symbol, "kernel.%s", name);
  return dlsym(twin->library, symbol);
}

void *twin_global(struct twin *twin, const char *name, size_t *bytes) {
  char *address = dlsym(twin->library, name);
  Dl_info info;
  Elf64_Sym *symbol;
  if (address < twin->begin || address >= twin->end ||
      !dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) ||
      ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
    return NULL;
  *bytes = symbol->st_size;
  return address;
}
