package dev.gantry.image;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** Reads from an ELF header which GPU the code is for. */
final class Chips {
  private static final int ABI_VERSION = 8;
  private static final int FLAGS = 48;

  /** CUDA 13 moved the fields of the flags. */
  private static final int CUDA_13_ABI = 8;

  // A record of a cubin's .nv.compat: a format, an attribute, and a value or the size of one.
  private static final int RECORD_BYTES = 4;
  private static final int SIZED_RECORD = 4;
  private static final int ONE_CHIP_ATTRIBUTE = 9;

  /** Code object version 5, the first whose hidden arguments the driver knows. */
  private static final int AMD_ABI = 3;

  private static final int FIRST_AMD_NUMBER = 0x2C;
  private static final List<String> AMD_CHIPS =
      List.of(
          "900 902 904 906 908 909 90c 1010 1011 1012 1030 1031 1032 1033 602 705 805 1035 1034 90a ? 1100 1013 1150 1103 1036 1101 1102 1200 1250 1151 ? 942 ? 1201 950 ? 9-generic 10-1-generic 10-3-generic 11-generic 1152 ? ? 1153 12-generic 1251 ? ? ? ? 9-4-generic"
              .split(" ", -1));

  private Chips() {}

  /** Returns the chip as clang's {@code --offload-arch} names it, or nothing for a processor. */
  static String of(Elf elf) {
    long flags = elf.file().u32(FLAGS);
    if (elf.machine().equals("amdgcn")) {
      return ofAmd(flags, elf.file().u8(ABI_VERSION));
    }
    if (!elf.machine().equals(Ptx.TRIPLE)) {
      return "";
    }
    boolean recent = elf.file().u8(ABI_VERSION) >= CUDA_13_ABI;
    boolean forOneChip = (flags & (recent ? 0x8 : 0x800)) != 0 || saysOneChip(elf);
    return "sm_" + ((recent ? flags >> 8 : flags) & 0xFF) + (forOneChip ? "a" : "");
  }

  /** CUDA 13's assembler leaves the flag clear, and says so in a record instead. */
  private static boolean saysOneChip(Elf elf) {
    Bytes records =
        new Bytes(elf.section(".nv.compat").orElse(MemorySegment.NULL), "its .nv.compat");
    for (long at = 0; at + RECORD_BYTES <= records.size(); at += RECORD_BYTES) {
      if (records.u8(at) == SIZED_RECORD) {
        at += records.u16(at + 2);
      } else if (records.u8(at + 1) == ONE_CHIP_ATTRIBUTE) {
        return records.u8(at + 2) != 0;
      }
    }
    return false;
  }

  private static String ofAmd(long flags, int abiVersion) {
    int index = (int) (flags & 0xFF) - FIRST_AMD_NUMBER;
    if (abiVersion < AMD_ABI) {
      return "code object version " + (abiVersion + 2);
    }
    if (index < 0 || index >= AMD_CHIPS.size() || AMD_CHIPS.get(index).equals("?")) {
      return "chip number " + (flags & 0xFF);
    }
    return "gfx"
        + AMD_CHIPS.get(index)
        + feature("sramecc", flags >> 10)
        + feature("xnack", flags >> 8);
  }

  /** Two bits say that the chip lacks it, or that the code takes either, needs it off, or on. */
  private static String feature(String name, long bits) {
    return (bits & 2) == 0 ? "" : ":" + name + ((bits & 1) == 0 ? "-" : "+");
  }
}
