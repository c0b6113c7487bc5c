// Loads an image within its device's memory, so that the program reaches its variables as it does
// any other data there.
#include "worker.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_GAPS = 8192, MAX_TRIES = 8 };
#define LOWEST_ADDRESS UINT64_C(0x100000)
#define HIGHEST_ADDRESS UINT64_C(0x7FFFFFFFF000)

static struct gap {
  uintptr_t begin, end;
} gaps[MAX_GAPS];
static size_t gap_count;

static void note_gap(uintptr_t begin, uintptr_t end) {
  if (begin < end && gap_count < MAX_GAPS)
    gaps[gap_count++] = (struct gap){begin, end};
}

// dlopen takes no address, so every other free range is filled meanwhile.
static void fill_gaps(void) {
  FILE *maps = fopen("/proc/self/maps", "re");
  uintptr_t free_from = LOWEST_ADDRESS, begin, end, images_end = IMAGES_BEGIN + IMAGES_BYTES;
  gap_count = 0;
  while (maps && fscanf(maps, "%lx-%lx%*[^\n]", &begin, &end) == 2 && begin < HIGHEST_ADDRESS) {
    note_gap(free_from, begin < IMAGES_BEGIN ? begin : IMAGES_BEGIN);
    note_gap(free_from > images_end ? free_from : images_end, begin);
    free_from = end;
  }
  if (maps)
    fclose(maps);
  for (struct gap *gap = gaps; gap < gaps + gap_count; gap++)
    if (mmap((void *)gap->begin, gap->end - gap->begin, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
             0) == MAP_FAILED)
      gap->end = gap->begin;
}

static void open_gaps(void) {
  for (struct gap *gap = gaps; gap < gaps + gap_count; gap++)
    if (gap->end > gap->begin)
      munmap((void *)gap->begin, gap->end - gap->begin);
}

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)PAGE_BYTES; }

// Pages of zeros stay holes in the file, which keeps a large array that is not used free of cost.
static bool publish(uintptr_t begin, uintptr_t end) {
  static const char zeros[PAGE_BYTES];
  fallocate(MEMORY_FILE, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(begin - DEVICES_BEGIN),
            (off_t)(end - begin));
  for (uintptr_t page = begin; page < end; page += PAGE_BYTES)
    if (memcmp((void *)page, zeros, PAGE_BYTES) != 0 &&
        pwrite(MEMORY_FILE, (void *)page, PAGE_BYTES, (off_t)(page - DEVICES_BEGIN)) != PAGE_BYTES)
      return false;
  return true;
}

// Returns 1 when the image's segments are shared, and -1 if they cannot be.
static int share_segments(struct dl_phdr_info *object, size_t size, void *base) {
  (void)size;
  if (object->dlpi_addr != (uintptr_t)base)
    return 0;
  for (const ElfW(Phdr) *segment = object->dlpi_phdr;
       segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
    uintptr_t begin = page_of(object->dlpi_addr + segment->p_vaddr);
    uintptr_t end =
        page_of(object->dlpi_addr + segment->p_vaddr + segment->p_memsz + PAGE_BYTES - 1);
    if (segment->p_type == PT_LOAD &&
        (!publish(begin, end) ||
         ((segment->p_flags & PF_W) && !share(begin, end - begin, MAP_FIXED))))
      return -1;
  }
  return 1;
}

void load_image(struct channel *channel) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  const char *failure = NULL;
  void *handle = NULL;
  struct link_map *image = NULL;
  pthread_mutex_lock(&lock);
  // A kernel that runs meanwhile may open a gap.
  for (int tries = 0; !handle && !failure && tries < MAX_TRIES; tries++) {
    fill_gaps();
    handle = dlopen(channel->text, RTLD_NOW | RTLD_LOCAL);
    open_gaps();
    failure = handle && dlinfo(handle, RTLD_DI_LINKMAP, &image) == 0 ? NULL : dlerror();
    if (!failure && image->l_addr - IMAGES_BEGIN >= IMAGES_BYTES && dlclose(handle) == 0)
      handle = NULL;
  }
  pthread_mutex_unlock(&lock);
  if (!failure && (!handle || dl_iterate_phdr(share_segments, (void *)image->l_addr) != 1))
    failure = "it cannot be placed in the device's memory";
  channel->result = failure ? 0 : (uintptr_t)handle;
  if (failure)
    snprintf(channel->text, sizeof channel->text, "%s", failure);
  else
    channel->words[0] = image->l_addr;
}
