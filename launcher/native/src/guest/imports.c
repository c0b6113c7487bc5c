// Redirects the calls that libraries make to others.
#include "internal.h"
#include <dlfcn.h>
#include <string.h>

struct job {
  const struct link_map *only;
  const struct import *imports;
  size_t count;
  bool found;
  const char *except; // How the soname of a library that is passed over starts, or null.
  bool spares_executable;
};

static void overwrite_or_fail(const void *address, uintptr_t value) {
  if (!overwrite_word(address, value))
    fatal("the system forbids adjusting the JVM for use inside a program (mprotect failed)");
}

static void replace_in_table(struct job *job, const struct link_map *object,
                             const ElfW(Rela) * table, size_t first, size_t bytes) {
  const ElfW(Sym) *symbols = dynamic_address(object, DT_SYMTAB);
  const char *names = dynamic_address(object, DT_STRTAB);
  for (size_t index = first; index < bytes / sizeof *table; index++) {
    unsigned type = ELF64_R_TYPE(table[index].r_info);
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[index].r_info)];
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) || symbol->st_shndx != SHN_UNDEF)
      continue;
    for (const struct import *import = job->imports; import < job->imports + job->count; import++) {
      if (strcmp(names + symbol->st_name, import->name) != 0)
        continue;
      job->found = true;
      if (import->replacement)
        overwrite_or_fail((void *)(object->l_addr + table[index].r_offset),
                          (uintptr_t)import->replacement);
    }
  }
}

// As a callback of dl_iterate_phdr, it runs while the loader's list stays as it is.
static int replace_in_objects(struct dl_phdr_info *first, size_t size, void *argument) {
  (void)first, (void)size;
  struct job *job = argument;
  const struct link_map *object = job->spares_executable ? _r_debug.r_map->l_next : _r_debug.r_map;
  for (; object; object = object->l_next) {
    if (job->only ? object != job->only : object->l_ld == _DYNAMIC)
      continue;
    const ElfW(Dyn) *soname = job->except ? dynamic_entry(object, DT_SONAME) : NULL;
    if (soname && strncmp(dynamic_text(object, soname), job->except, strlen(job->except)) == 0)
      continue;
    replace_in_table(job, object, dynamic_address(object, DT_JMPREL), 0,
                     dynamic_value(object, DT_PLTRELSZ));
    replace_in_table(job, object, dynamic_address(object, DT_RELA),
                     dynamic_value(object, DT_RELACOUNT), dynamic_value(object, DT_RELASZ));
  }
  return 1;
}

void imports_replace(void *library, const struct import *imports, size_t count) {
  struct job job = {.imports = imports, .count = count};
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &job.only) == 0)
    dl_iterate_phdr(replace_in_objects, &job);
}

void import_replace_in_libraries(struct import import) {
  struct job job = {.imports = &import, .count = 1, .spares_executable = true};
  dl_iterate_phdr(replace_in_objects, &job);
}

bool is_imported_outside_libomp(const char *name) {
  struct job job = {.imports = &(struct import){name, NULL}, .count = 1, .except = "libomp.so"};
  dl_iterate_phdr(replace_in_objects, &job);
  return job.found;
}

void guest_find_libomp(void) {
  void *libomp = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD)
                     ?: dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD);
  Dl_info info;
  struct link_map *self;
  if (libomp && dladdr1(_DYNAMIC, &info, (void **)&self, RTLD_DL_LINKMAP)) {
    const ElfW(Sym) *symbols = dynamic_address(self, DT_SYMTAB);
    const char *names = dynamic_address(self, DT_STRTAB);
    const ElfW(Rela) *table = dynamic_address(self, DT_RELA);
    for (size_t index = 0; index < dynamic_value(self, DT_RELASZ) / sizeof *table; index++) {
      void **slot = (void **)(self->l_addr + table[index].r_offset);
      const char *name = names + symbols[ELF64_R_SYM(table[index].r_info)].st_name;
      if (ELF64_R_TYPE(table[index].r_info) == R_X86_64_GLOB_DAT && !*slot)
        overwrite_or_fail(slot, (uintptr_t)dlsym(libomp, name));
    }
  }
  dlerror(); // The program's own next call must not find a look-up's error.
}

void *libc_function(const char *name, void **cache) {
  if (!*cache && !(*cache = dlsym(RTLD_NEXT, name)))
    *cache = dlsym(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), name);
  return *cache;
}

// libc's symbol table has an entry for each version of the function. One that has been pointed at
// the replacement no longer describes the function, so dladdr1 gives the next.
void interpose_for_later_libraries(const char *name, void *replacement, void **original) {
  if (dlsym(RTLD_DEFAULT, name) == replacement)
    return;
  *original = dlsym(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), name);
  Dl_info libc;
  const ElfW(Sym) * symbol;
  while (dladdr1(*original, &libc, (void **)&symbol, RTLD_DL_SYMENT) && libc.dli_saddr == *original)
    overwrite_or_fail(&symbol->st_value, symbol->st_value + (replacement - *original));
}
