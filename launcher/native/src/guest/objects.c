// Reads and changes the tables by which the dynamic loader knows a loaded library or program.
#include "internal.h"
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

const ElfW(Dyn) * dynamic_entry(const struct link_map *object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry;
  return NULL;
}

uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = dynamic_entry(object, tag);
  return entry ? entry->d_un.d_val : 0;
}

// The loader relocates some entries, and none in an object that has them read-only.
void *dynamic_address(const struct link_map *object, ElfW(Sxword) tag) {
  uintptr_t value = dynamic_value(object, tag);
  return (void *)(value && value < object->l_addr ? object->l_addr + value : value);
}

const char *dynamic_text(const struct link_map *object, const ElfW(Dyn) * entry) {
  return (const char *)dynamic_address(object, DT_STRTAB) + entry->d_un.d_val;
}

// Returns the protection of the page that has an address, or 0 if that is in another object.
static int protection_in(struct dl_phdr_info *object, size_t size, void *address) {
  (void)size;
  int protection = 0, forbidden = 0;
  uintptr_t wanted = (uintptr_t)address - object->dlpi_addr, page_mask = -(uintptr_t)PAGE_BYTES;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    uintptr_t begin = segment->p_vaddr, end = begin + segment->p_memsz;
    if (segment->p_type == PT_LOAD && wanted >= begin && wanted < end)
      protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                   (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (segment->p_type == PT_GNU_RELRO && wanted >= (begin & page_mask) &&
        wanted < (end & page_mask))
      forbidden = PROT_WRITE;
  }
  return protection & ~forbidden;
}

bool overwrite_word(const void *address, uintptr_t value) {
  int protection = dl_iterate_phdr(protection_in, (void *)address);
  void *page = (void *)((uintptr_t)address & -(uintptr_t)PAGE_BYTES);
  bool read_only = !(protection & PROT_WRITE);
  if (!protection || (read_only && mprotect(page, PAGE_BYTES, protection | PROT_WRITE) != 0))
    return false;
  *(volatile uintptr_t *)address = value;
  if (read_only)
    mprotect(page, PAGE_BYTES, protection);
  return true;
}
