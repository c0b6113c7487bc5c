// Redirects the calls that a loaded library makes to others, by rewriting its offset table.
#include "internal.h"
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

struct job {
  const struct link_map *only;
  const struct import *imports;
  size_t count;
};

struct object {
  uintptr_t base, read_only_begin, read_only_end;
  const ElfW(Sym) * symbols;
  const char *names;
};

static void write_slot(const struct object *object, uintptr_t slot, void *value) {
  uintptr_t page = slot & -(uintptr_t)PAGE_BYTES;
  bool read_only = page >= object->read_only_begin && page < object->read_only_end;
  if (read_only && mprotect((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
    fatal("the system forbids adjusting the JVM for use inside a program (mprotect failed)");
  *(void **)slot = value;
  if (read_only)
    mprotect((void *)page, PAGE_BYTES, PROT_READ);
}

static void replace_in_table(const struct job *job, const struct object *object,
                             const ElfW(Rela) * table, size_t first, size_t end) {
  for (size_t index = first; index < end; index++) {
    unsigned type = ELF64_R_TYPE(table[index].r_info);
    const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(table[index].r_info)];
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) || symbol->st_shndx != SHN_UNDEF)
      continue;
    for (size_t import = 0; import < job->count; import++)
      if (strcmp(object->names + symbol->st_name, job->imports[import].name) == 0)
        write_slot(object, object->base + table[index].r_offset, job->imports[import].replacement);
  }
}

static uintptr_t dynamic_value(const ElfW(Dyn) * dynamic, ElfW(Sxword) tag) {
  for (; dynamic->d_tag != DT_NULL; dynamic++)
    if (dynamic->d_tag == tag)
      return dynamic->d_un.d_val;
  return 0;
}

// The loader relocates these entries in most objects, but not in a read-only one.
static const void *dynamic_address(const struct object *object, const ElfW(Dyn) * dynamic,
                                   ElfW(Sxword) tag) {
  uintptr_t value = dynamic_value(dynamic, tag);
  return (const void *)(value < object->base ? object->base + value : value);
}

static int replace_in_object(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  const struct job *job = argument;
  struct object object = {.base = info->dlpi_addr};
  const ElfW(Dyn) *dynamic = NULL;
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++) {
    uintptr_t begin = object.base + segment->p_vaddr;
    if (segment->p_type == PT_DYNAMIC)
      dynamic = (const ElfW(Dyn) *)begin;
    if (segment->p_type == PT_GNU_RELRO) {
      object.read_only_begin = begin & -(uintptr_t)PAGE_BYTES;
      object.read_only_end = (begin + segment->p_memsz) & -(uintptr_t)PAGE_BYTES;
    }
  }
  if (!dynamic || (job->only ? dynamic != job->only->l_ld : dynamic == _DYNAMIC))
    return 0;
  object.symbols = dynamic_address(&object, dynamic, DT_SYMTAB);
  object.names = dynamic_address(&object, dynamic, DT_STRTAB);
  replace_in_table(job, &object, dynamic_address(&object, dynamic, DT_JMPREL), 0,
                   dynamic_value(dynamic, DT_PLTRELSZ) / sizeof(ElfW(Rela)));
  replace_in_table(job, &object, dynamic_address(&object, dynamic, DT_RELA),
                   dynamic_value(dynamic, DT_RELACOUNT),
                   dynamic_value(dynamic, DT_RELASZ) / sizeof(ElfW(Rela)));
  return 0;
}

void imports_replace(void *library, const struct import *imports, size_t count) {
  struct job job = {NULL, imports, count};
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &job.only) == 0)
    dl_iterate_phdr(replace_in_object, &job);
}
