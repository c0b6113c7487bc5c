package dev.gantry.image;

/** Reads from an ELF header which GPU the code is for. */
final class Chips {
  private static final int ABI_VERSION = 8;
  private static final int FLAGS = 48;

  /** CUDA 13 moved the fields of the flags. */
  private static final int CUDA_13_ABI = 8;

  private Chips() {}

  /** Returns the chip as clang's {@code --offload-arch} names it, or nothing for a processor. */
  static String of(Elf elf) {
    long flags = elf.file().u32(FLAGS);
    if (!elf.machine().equals(Ptx.TRIPLE)) {
      return "";
    }
    boolean recent = elf.file().u8(ABI_VERSION) >= CUDA_13_ABI;
    boolean forOneChip = (flags & (recent ? 0x8 : 0x800)) != 0;
    return "sm_" + ((recent ? flags >> 8 : flags) & 0xFF) + (forOneChip ? "a" : "");
  }
}
