// Executables. Sizes come from the real code object's kernel descriptors, and code from its twin.
#include "double.h"
#include <elf.h>

struct executable {
  struct twin *twin;
  char *image;
  bool frozen;
};

struct symbol {
  bool is_kernel;
  struct code code;
  void *address;
  size_t bytes;
};

// The start of a kernel descriptor.
struct descriptor {
  uint32_t group_bytes, private_bytes, argument_bytes;
};

hsa_status_t hsa_code_object_reader_create_from_memory(const void *image, size_t bytes,
                                                       hsa_code_object_reader_t *made) {
  ENTER;
  REQUIRE(bytes >= sizeof(Elf64_Ehdr) && image_bytes(image) <= bytes, INVALID_CODE_OBJECT);
  made->handle = (uint64_t)memcpy(zeroed(bytes), image, bytes);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  ENTER;
  free((void *)reader.handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *made) {
  ENTER;
  (void)options;
  REQUIRE(profile <= HSA_PROFILE_FULL && rounding <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
          INVALID_ARGUMENT);
  made->handle = (uint64_t)zeroed(sizeof(struct executable));
  live_objects++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded) {
  ENTER;
  (void)options, (void)loaded;
  struct executable *executable = (struct executable *)handle.handle;
  const void *image = (const void *)reader.handle;
  REQUIRE(is_gpu(agent) && !executable->twin, INVALID_ARGUMENT);
  executable->image = memcpy(zeroed(image_bytes(image)), image, image_bytes(image));
  executable->twin = twin_load(image, NULL);
  return executable->twin ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options) {
  ENTER;
  (void)options;
  ((struct executable *)executable.handle)->frozen = true;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *faults) {
  ENTER;
  *faults = !((struct executable *)executable.handle)->frozen;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  ENTER;
  struct executable *executable = (struct executable *)handle.handle;
  if (executable->twin)
    twin_unload(executable->twin);
  free(executable->image);
  free(executable);
  object_is_gone();
  return HSA_STATUS_SUCCESS;
}

static const struct descriptor *find_descriptor(const char *image, const char *name) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
    for (size_t index = 0; table->sh_type == SHT_DYNSYM && index < table->sh_size / sizeof *symbols;
         index++) {
      const Elf64_Shdr *home = &sections[symbols[index].st_shndx];
      if (strcmp(image + sections[table->sh_link].sh_offset + symbols[index].st_name, name) == 0)
        return (const struct descriptor *)(image + home->sh_offset + symbols[index].st_value -
                                           home->sh_addr);
    }
  }
  return NULL;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *found) {
  ENTER;
  struct executable *executable = (struct executable *)handle.handle;
  REQUIRE(executable->frozen && agent && is_gpu(*agent), INVALID_EXECUTABLE);
  size_t length = strlen(name);
  struct symbol symbol = {.is_kernel = length > 3 && strcmp(name + length - 3, ".kd") == 0};
  const struct descriptor *sizes =
      symbol.is_kernel ? find_descriptor(executable->image, name) : NULL;
  if (sizes) {
    char *bare = strndup(name, length - 3);
    symbol.code = (struct code){executable->twin, twin_kernel(executable->twin, bare),
                                sizes->group_bytes, sizes->private_bytes, sizes->argument_bytes};
    free(bare);
  } else {
    symbol.address = twin_global(executable->twin, name, &symbol.bytes);
  }
  if (!symbol.code.kernel && !symbol.address)
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  found->handle = (uint64_t)memcpy(zeroed(sizeof symbol), &symbol, sizeof symbol);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t property, void *value) {
  ENTER;
  struct symbol *symbol = (struct symbol *)handle.handle;
#define PROPERTY(name, type, content)                                                              \
  case HSA_EXECUTABLE_SYMBOL_INFO_##name:                                                          \
    GIVE(type, content)
  switch (property) {
    PROPERTY(TYPE, uint32_t, symbol->is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    PROPERTY(VARIABLE_ADDRESS, void *, symbol->address);
    PROPERTY(VARIABLE_SIZE, uint32_t, symbol->bytes);
    PROPERTY(KERNEL_OBJECT, void *, &symbol->code);
    PROPERTY(KERNEL_KERNARG_SEGMENT_SIZE, uint32_t, symbol->code.argument_bytes);
    PROPERTY(KERNEL_GROUP_SEGMENT_SIZE, uint32_t, symbol->code.group_bytes);
    PROPERTY(KERNEL_PRIVATE_SEGMENT_SIZE, uint32_t, symbol->code.private_bytes);
    PROPERTY(KERNEL_DYNAMIC_CALLSTACK, bool, false);
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
