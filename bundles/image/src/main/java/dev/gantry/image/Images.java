package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Recognises a device image, bare or inside LLVM's OffloadBinary container. */
public final class Images {
  private static final int CONTAINER_MAGIC = 0xAD10FF10;
  private static final int CONTAINER_VERSION = 1;
  private static final int BITCODE_MAGIC = 0xDEC04342;
  private static final int SPIRV_MAGIC = 0x07230203;
  private static final int KIND_OBJECT = 1;
  private static final int ENTRY_BYTES = 40;
  private static final int MAX_PROPERTIES = 256;
  private static final int MAX_STRINGS_BYTES = 64 << 20;

  /** How the triples of general-purpose processors begin. */
  private static final List<String> PROCESSORS =
      List.of(
          "aarch64",
          "arm",
          "i386",
          "i686",
          "loongarch",
          "mips",
          "powerpc",
          "ppc",
          "riscv",
          "s390",
          "sparc",
          "systemz",
          "x86_64");

  private Images() {}

  /**
   * Unwraps and checks an image. The result is a view of the same memory.
   *
   * @throws OffloadException with {@link ErrorCode#INVALID_BINARY} if it is damaged or unknown
   */
  public static DeviceImage read(MemorySegment memory) {
    return read(memory, _ -> Optional.empty());
  }

  /**
   * Likewise, but also takes code in other formats, which it cannot check.
   *
   * @param otherFormats returns the target of code in one of those formats. It is asked only about
   *     code whose target this class cannot tell, or that contradicts its container.
   */
  public static DeviceImage read(
      MemorySegment memory, Function<MemorySegment, Optional<String>> otherFormats) {
    Bytes bytes = new Bytes(memory, "the image");
    if (bytes.startsWith(CONTAINER_MAGIC)) {
      return unwrap(bytes, otherFormats);
    }
    if (Elf.is64BitLittleEndian(memory)) {
      Elf elf = Elf.read(memory);
      String machine = elf.machine();
      return new DeviceImage(
          Elf.isKnownTriple(machine) ? machine : otherFormats.apply(memory).orElse(machine),
          Chips.of(elf),
          memory);
    }
    if (bytes.startsWith(SPIRV_MAGIC)) {
      return new DeviceImage("spirv64", "", memory);
    }
    if (bytes.startsWith(BITCODE_MAGIC)) {
      return new DeviceImage(tripleOfBitcode(memory), "", memory);
    }
    if (Ptx.matches(bytes)) {
      return new DeviceImage(Ptx.TRIPLE, new Ptx(bytes).chip(), memory);
    }
    return new DeviceImage(
        targetOf(bytes, otherFormats).orElseThrow(() -> unknownFormat(bytes)), "", memory);
  }

  /**
   * Like {@link #read}, for a file in which several containers follow each other, as {@code gantry
   * cc --kernel} makes for several chips. Of those that a device can run, the first is the best.
   */
  public static List<DeviceImage> readAll(
      MemorySegment memory, Function<MemorySegment, Optional<String>> otherFormats) {
    List<DeviceImage> images = new ArrayList<>(List.of(read(memory, otherFormats)));
    Bytes rest = new Bytes(memory, "the image");
    while (rest.startsWith(CONTAINER_MAGIC)) {
      long size = rest.u64(8);
      rest = rest.slice(size, rest.size() - size, "the rest of the file");
      if (rest.startsWith(CONTAINER_MAGIC)) {
        images.add(unwrap(rest, otherFormats));
      }
    }
    return images;
  }

  /**
   * Tells whether an image's triple is one. That of a bare image for an unknown machine only
   * describes it, as in "ELF machine 4660", and any driver may be the one that runs it.
   */
  public static boolean hasTriple(DeviceImage image) {
    return !image.triple().isEmpty() && !image.triple().contains(" ");
  }

  /** Tells whether an image is for a well-known family of processors, and not an accelerator. */
  public static boolean isForProcessor(DeviceImage image) {
    for (String processor : PROCESSORS) {
      if (image.triple().startsWith(processor)) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether an image is LLVM bitcode, which has yet to be compiled. */
  public static boolean isBitcode(DeviceImage image) {
    return new Bytes(image.bytes(), "the image").startsWith(BITCODE_MAGIC);
  }

  /** Returns the names of what an ELF or PTX image defines, and none for another format. */
  public static NavigableSet<String> symbols(DeviceImage image) {
    NavigableSet<String> names = new TreeSet<>();
    Bytes bytes = new Bytes(image.bytes(), "the image");
    if (Elf.is64BitLittleEndian(image.bytes())) {
      for (Elf.Symbol symbol : Elf.read(image.bytes()).symbols()) {
        if (symbol.defined()) {
          names.add(symbol.name());
        }
      }
    } else if (Ptx.matches(bytes)) {
      names.addAll(new Ptx(bytes).symbols());
    }
    return names;
  }

  /** A linker's bitcode ends in a table of strings, which has the triple as plain text. */
  private static String tripleOfBitcode(MemorySegment memory) {
    String end =
        new String(
            memory
                .asSlice(Math.max(0, memory.byteSize() - MAX_STRINGS_BYTES))
                .toArray(ValueLayout.JAVA_BYTE),
            StandardCharsets.ISO_8859_1);
    return Stream.of("amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda")
        .filter(end::contains)
        .max(Comparator.comparingInt(end::lastIndexOf))
        .orElse("LLVM bitcode");
  }

  private static DeviceImage unwrap(
      Bytes bytes, Function<MemorySegment, Optional<String>> otherFormats) {
    long version = bytes.u32(4);
    if (version != CONTAINER_VERSION) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the device image is corrupt or too new: its container has version "
              + version
              + ", and Gantry reads version "
              + CONTAINER_VERSION);
    }
    Bytes container = bytes.slice(0, bytes.u64(8), "the container");
    Bytes entry = container.slice(container.u64(16), ENTRY_BYTES, "the container's entry");
    Bytes strings =
        container.table(entry.u64(8), entry.u64(16), MAX_PROPERTIES, 16, "the container's strings");
    Map<String, String> properties = new HashMap<>();
    for (long at = 0; at < strings.size(); at += 16) {
      properties.put(container.string(strings.u64(at)), container.string(strings.u64(at + 8)));
    }
    String triple = properties.getOrDefault("triple", "");
    if (triple.isEmpty()) {
      throw Bytes.corrupt("its container names no target");
    }
    Bytes code = container.slice(entry.u64(24), entry.u64(32), "the code");
    String arch = properties.getOrDefault("arch", "");
    if (Elf.is64BitLittleEndian(code.memory())) {
      Elf elf = Elf.read(code.memory());
      if (!isSameMachine(triple, elf.machine()) && !isDeclared(triple, code, otherFormats)) {
        throw new OffloadException(
            ErrorCode.INVALID_BINARY,
            "the device image has the wrong architecture: it is labelled "
                + triple
                + ", but its code is for "
                + elf.machine());
      }
      arch = Chips.of(elf).isEmpty() ? arch : Chips.of(elf);
    } else if ((entry.u16(0) == KIND_OBJECT || code.startsWith(Elf.MAGIC))
        && !code.startsWith(BITCODE_MAGIC)
        && !code.startsWith(SPIRV_MAGIC)
        // Only its driver knows what code for another triple looks like.
        && (Elf.isKnownTriple(triple) || code.size() == 0)
        && !isDeclared(triple, code, otherFormats)) {
      throw unknownFormat(code);
    }
    return new DeviceImage(triple, arch.equals("generic") ? "" : arch, code.memory());
  }

  private static boolean isSameMachine(String triple, String machine) {
    boolean comparable = Elf.isKnownTriple(triple) || Elf.isKnownTriple(machine);
    return !comparable || triple.startsWith(machine);
  }

  private static boolean isDeclared(
      String triple, Bytes code, Function<MemorySegment, Optional<String>> otherFormats) {
    return targetOf(code, otherFormats).filter(triple::startsWith).isPresent();
  }

  /** An ELF file for a machine that this class knows has to be one that it can read. */
  private static Optional<String> targetOf(
      Bytes code, Function<MemorySegment, Optional<String>> otherFormats) {
    boolean unreadable = code.startsWith(Elf.MAGIC) && !Elf.is64BitLittleEndian(code.memory());
    return otherFormats
        .apply(code.memory())
        .filter(target -> !unreadable || !Elf.isKnownTriple(target));
  }

  private static OffloadException unknownFormat(Bytes bytes) {
    if (bytes.startsWith(Elf.MAGIC)) {
      return Bytes.corrupt("it is not a 64-bit little-endian ELF file");
    }
    byte[] start =
        bytes.memory().asSlice(0, Math.min(4, bytes.size())).toArray(ValueLayout.JAVA_BYTE);
    return Bytes.corrupt(
        start.length == 0
            ? "it is empty"
            : "it starts with "
                + HexFormat.ofDelimiter(" ").formatHex(start)
                + ", which is no known format");
  }
}
