// A damaged image ends the program with one message, and its region never runs on the host.
// LIB: -DAS_LIBRARY -fno-openmp
// RUN: truncated => 1 gantry: error: .*truncated or corrupt: .* lies outside the ELF file.*INVALID_BINARY.
// RUN: empty => 1 gantry: error: .*corrupt: it is empty.*
// RUN: magic => 1 gantry: error: .*corrupt: it starts with 00 45 4c 46, which is no known format.*
// RUN: machine => 1 gantry: error: .*wrong architecture: it is for aarch64, and this machine is x86_64.*
// RUN: relocation => 1 gantry: error: .*corrupt: a relocation points outside its data.*
// RUN: size => 1 gantry: error: .*impossible size.*
// RUN: symbol => 1 gantry: error: .*lacks the kernel other.*
// RUN: gpu => 0 gantry: warning: no device can run this program .*code for nvptx64.*running on the host
// RUN: OMP_TARGET_OFFLOAD=mandatory gpu => 1 gantry: error: OMP_TARGET_OFFLOAD is mandatory, but no device .*
// HOST-ONLY
// HOST-DEVICE: it makes its own images.
#ifdef AS_LIBRARY
void kernel(void) {}
#else
#include "abi.h"
#include <elf.h>

int main(int argc, char **argv) {
  static char kernel;
  struct entry entry = {0, 1, 1, 0, &kernel, SCENARIO("symbol") ? "other" : "kernel", 0, 0, NULL};
  size_t size;
  char *bytes = read_library(argv[0], &size);
  Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
  Elf64_Shdr *section = (Elf64_Shdr *)(bytes + header->e_shoff);
  while (section->sh_type != SHT_RELA)
    section++;
  if (SCENARIO("relocation"))
    ((Elf64_Rela *)(bytes + section->sh_offset))->r_offset = 1L << 40;
  bytes[0] = SCENARIO("magic") ? 0 : bytes[0];
  header->e_machine = SCENARIO("machine") ? EM_AARCH64 : SCENARIO("gpu") ? EM_CUDA : EM_X86_64;
  register_image(bytes,
                 SCENARIO("truncated") ? size / 2
                 : SCENARIO("empty")   ? 0
                 : SCENARIO("size")    ? -5UL
                                       : size,
                 &entry, 1);
  return verdict_of(
      __tgt_target_kernel(NULL, -1, 1, 1, &kernel, &(struct kernel_arguments){.version = 3}) != 0);
}
#endif
