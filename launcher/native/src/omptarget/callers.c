// Where in the program a call came from, which tools are told.
#include "omptarget.h"
#include <link.h>

THREAD_LOCAL uint64_t caller;

static uintptr_t libomp_code, libomp_code_bytes;

static int note_if_libomp(struct dl_phdr_info *object, size_t size, void *function) {
  (void)size;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    uintptr_t begin = object->dlpi_addr + segment->p_vaddr;
    // A libomp that is linked into the program cannot be told from it.
    if (segment->p_type == PT_LOAD && (uintptr_t)function - begin < segment->p_memsz &&
        *object->dlpi_name) {
      libomp_code = begin;
      libomp_code_bytes = segment->p_memsz;
    }
  }
  return libomp_code != 0;
}

__attribute__((constructor)) void locate_libomp(void) {
  if (!libomp_code)
    dl_iterate_phdr(note_if_libomp, (void *)__kmpc_get_target_offload);
}

// libomp calls for its allocators, and seems to call where the program's code ends in a tail call.
uint64_t describe_caller(void) {
  return (caller & ~NOWAIT) - libomp_code < libomp_code_bytes ? caller & NOWAIT : caller;
}
