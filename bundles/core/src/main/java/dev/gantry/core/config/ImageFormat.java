package dev.gantry.core.config;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A clause of the header Gantry-Image-Formats: how to tell an image, and what it is for.
 *
 * @param magic the bytes with which it starts
 * @param elfMachine the number in its ELF header, or {@link #NOT_ELF}
 */
record ImageFormat(String target, MemorySegment magic, int elfMachine) {
  static final String HEADER = "Gantry-Image-Formats";

  private static final int NOT_ELF = -1;
  private static final String ELF_MAGIC = "7f454c46";
  private static final int ELF_BYTE_ORDER = 5;
  private static final int ELF_BIG_ENDIAN = 2;
  private static final int ELF_MACHINE = 18;

  private static final Pattern CLAUSE =
      Pattern.compile(
          "(?<target>[^;\\s]*)\\s*;\\s*(?:magic\\s*=\\s*\"?(?:0x)?(?<magic>(?:\\p{XDigit}{2} ?){2,64})"
              + "|elf-machine\\s*=\\s*\"?(?<machine>[1-9]\\d{0,4}|0x\\p{XDigit}{1,4}))\"?");

  /** Reads a bundle's header, or throws if that is damaged. */
  static List<ImageFormat> of(Declaration bundle) {
    String header = bundle.header(HEADER);
    if (header == null) {
      return List.of();
    }
    Targets targets = Targets.of(bundle);
    try {
      List<ImageFormat> formats = new ArrayList<>();
      for (String clause : header.split(",", -1)) {
        if (!clause.isBlank()) {
          formats.add(parse(clause.strip(), targets));
        }
      }
      return formats;
    } catch (IllegalArgumentException damaged) {
      throw Damage.in(bundle, HEADER, damaged);
    }
  }

  boolean matches(MemorySegment code) {
    long sizeBytes = magic.byteSize();
    return code.byteSize() >= sizeBytes
        && code.asSlice(0, sizeBytes).mismatch(magic) < 0
        && (elfMachine == NOT_ELF || machineOf(code) == elfMachine);
  }

  private static int machineOf(MemorySegment elf) {
    if (elf.byteSize() < ELF_MACHINE + Character.BYTES) {
      return NOT_ELF;
    }
    ByteOrder order =
        elf.get(ValueLayout.JAVA_BYTE, ELF_BYTE_ORDER) == ELF_BIG_ENDIAN
            ? ByteOrder.BIG_ENDIAN
            : ByteOrder.LITTLE_ENDIAN;
    return elf.get(ValueLayout.JAVA_CHAR_UNALIGNED.withOrder(order), ELF_MACHINE);
  }

  private static ImageFormat parse(String clause, Targets targets) {
    Matcher parts = CLAUSE.matcher(clause);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'"
              + clause
              + "' must be TARGET;magic=HEX with 2 to 64 bytes, or TARGET;elf-machine=NUMBER");
    }
    String target = parts.group("target");
    Targets.requireTriple(target);
    if (!targets.allows(target)) {
      throw new IllegalArgumentException(target + " is not among its Gantry-Targets");
    }
    String magic = parts.group("magic");
    if (magic != null) {
      return new ImageFormat(target, bytesOf(magic.replace(" ", "")), NOT_ELF);
    }
    int machine = Integer.decode(parts.group("machine"));
    if (machine > Character.MAX_VALUE) {
      throw new IllegalArgumentException(
          "an ELF machine has 16 bits, which " + machine + " exceeds");
    }
    return new ImageFormat(target, bytesOf(ELF_MAGIC), machine);
  }

  private static MemorySegment bytesOf(String hex) {
    return MemorySegment.ofArray(HexFormat.of().parseHex(hex));
  }
}
