package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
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

  private Images() {}

  /**
   * Unwraps and checks an image. The result is a view of the same memory.
   *
   * @throws OffloadException with {@link ErrorCode#INVALID_BINARY} if it is damaged or unknown
   */
  public static DeviceImage read(MemorySegment memory) {
    Bytes bytes = new Bytes(memory, "the image");
    if (bytes.startsWith(CONTAINER_MAGIC)) {
      return unwrap(bytes);
    }
    if (bytes.startsWith(Elf.MAGIC)) {
      Elf elf = Elf.read(memory);
      return new DeviceImage(elf.machine(), Chips.of(elf), memory);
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
    throw unknownFormat(bytes);
  }

  /** Tells whether an image is LLVM bitcode, which has yet to be compiled. */
  public static boolean isBitcode(DeviceImage image) {
    return new Bytes(image.bytes(), "the image").startsWith(BITCODE_MAGIC);
  }

  /** Returns the names of what an ELF or PTX image defines, and none for another format. */
  public static NavigableSet<String> symbols(DeviceImage image) {
    NavigableSet<String> names = new TreeSet<>();
    Bytes bytes = new Bytes(image.bytes(), "the image");
    if (bytes.startsWith(Elf.MAGIC)) {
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

  private static DeviceImage unwrap(Bytes bytes) {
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
    if (code.startsWith(Elf.MAGIC)) {
      Elf elf = Elf.read(code.memory());
      requireSameMachine(triple, elf.machine());
      arch = Chips.of(elf).isEmpty() ? arch : Chips.of(elf);
    } else if (entry.u16(0) == KIND_OBJECT
        && !code.startsWith(BITCODE_MAGIC)
        && !code.startsWith(SPIRV_MAGIC)) {
      throw unknownFormat(code);
    }
    return new DeviceImage(triple, arch.equals("generic") ? "" : arch, code.memory());
  }

  private static void requireSameMachine(String triple, String machine) {
    boolean comparable = Elf.isKnownTriple(triple) || Elf.isKnownTriple(machine);
    if (comparable && !triple.startsWith(machine)) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the device image has the wrong architecture: it is labelled "
              + triple
              + ", but its code is for "
              + machine);
    }
  }

  private static OffloadException unknownFormat(Bytes bytes) {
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
