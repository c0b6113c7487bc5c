// Whose code has called, and which code comes with a library. Java tells the bundles apart by that.
#include "../omptarget/omptarget.h"
#include "joined.h"
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

struct range {
  uintptr_t begin, end;
};

struct search {
  uintptr_t address;
  struct range found;
};

static struct range libomp, own;

static bool has(struct range range, uintptr_t address) {
  return address >= range.begin && address < range.end;
}

static int note_if_around(struct dl_phdr_info *object, size_t size, void *argument) {
  (void)size;
  struct search *search = argument;
  struct range range = {UINTPTR_MAX, 0};
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    uintptr_t begin = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD) {
      range.begin = begin < range.begin ? begin : range.begin;
      range.end = begin + segment->p_memsz;
    }
  }
  if (has(range, search->address))
    search->found = range;
  return search->found.end != 0;
}

static struct range object_around(const void *address) {
  struct search search = {(uintptr_t)address, {0, 0}};
  dl_iterate_phdr(note_if_around, &search);
  return search.found;
}

void locate_runtimes(void) {
  libomp = object_around((const void *)__kmpc_get_target_offload);
  own = object_around(&own);
}

bool is_in_libomp(uintptr_t address) { return has(libomp, address); }

static _Unwind_Reason_Code note_if_foreign(struct _Unwind_Context *frame, void *found) {
  uintptr_t address = _Unwind_GetIP(frame);
  if (!address || has(libomp, address) || has(own, address))
    return _URC_NO_REASON;
  *(uintptr_t *)found = address;
  return _URC_END_OF_STACK;
}

uintptr_t find_foreign_caller(void) {
  uintptr_t found = 1;
  _Unwind_Backtrace(note_if_foreign, &found);
  return found;
}

// The loader has made the table's address absolute, unless the section is read-only.
static const char *strings_of(const struct link_map *object) {
  for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB)
      return (const char *)(entry->d_un.d_ptr +
                            (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0));
  return NULL;
}

static int64_t add_with_needed(const struct link_map *object, struct range *ranges, int64_t count,
                               int64_t room) {
  for (int64_t index = 0; index < count; index++)
    if (has(ranges[index], (uintptr_t)object->l_ld))
      return count;
  if (count == room)
    return count;
  ranges[count++] = object_around(object->l_ld);
  for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
    void *needed = entry->d_tag == DT_NEEDED
                       ? dlopen(strings_of(object) + entry->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (needed) {
      count = add_with_needed(needed, ranges, count, room);
      dlclose(needed);
    }
  }
  return count;
}

// Lists the library that has an address, and each that it needs. Returns how many those are.
EXPORT int64_t gantry_list_code(const void *address, struct range *ranges, int64_t room) {
  Dl_info info;
  struct link_map *object;
  return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP)
             ? add_with_needed(object, ranges, 0, room)
             : 0;
}
