package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.image.Elf;
import dev.gantry.image.Images;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The device code of one executable or shared library, as it registered itself. */
public final class Binary {
  private static final int IMAGES = 8;
  private static final int ENTRIES_BEGIN = 16;
  private static final int ENTRIES_END = 24;
  private static final int IMAGE_BYTES = 32;
  private static final int MAX_IMAGES = 1024;
  private static final long MAX_IMAGE_BYTES = 1L << 34;

  private final String path;
  private final List<DeviceImage> images = new ArrayList<>();
  private final List<OffloadEntry> entries;
  private final HostVariables variables;
  private volatile boolean unregistered;

  /**
   * Reads and checks a descriptor.
   *
   * @param unloadable whether dlclose can take it away; its images are then copied, since another
   *     thread may be loading them at that moment
   */
  Binary(
      long descriptor,
      String path,
      boolean unloadable,
      Function<MemorySegment, Optional<String>> formats) {
    this.path = path;
    variables = new HostVariables(unloadable ? path : "/proc/thread-self/exe");
    int count = NativeMemory.getInt(descriptor);
    if (count < 0 || count > MAX_IMAGES) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY, "it claims to have " + count + " device images");
    }
    long table = NativeMemory.getLong(descriptor + IMAGES);
    for (int index = 0; index < count; index++) {
      MemorySegment bytes = imageAt(table + (long) index * IMAGE_BYTES);
      images.add(
          Images.read(
              unloadable
                  ? Arena.ofAuto().allocate(bytes.byteSize(), Long.BYTES).copyFrom(bytes)
                  : bytes,
              formats));
    }
    entries =
        OffloadEntry.readTable(
            NativeMemory.getLong(descriptor + ENTRIES_BEGIN),
            NativeMemory.getLong(descriptor + ENTRIES_END));
  }

  public String path() {
    return path;
  }

  public List<DeviceImage> images() {
    return images;
  }

  /** Lists what its images were compiled for. */
  public String targets() {
    StringJoiner targets = new StringJoiner(", ");
    targets.setEmptyValue("no target");
    for (DeviceImage image : images) {
      targets.add(image.target());
    }
    return targets.toString();
  }

  /** Prefers machine code to what has to be compiled, and then code for the latest chip. */
  public @Nullable DeviceImage imageFor(DeviceSlot slot) {
    DeviceImage best = null;
    for (DeviceImage image : images) {
      if (slot.accepts(image) && (best == null || isBetter(image, best))) {
        best = image;
      }
    }
    return best;
  }

  private static boolean isBetter(DeviceImage image, DeviceImage other) {
    int order = Boolean.compare(Elf.matches(image.bytes()), Elf.matches(other.bytes()));
    order = order != 0 ? order : Integer.compare(image.arch().length(), other.arch().length());
    return (order != 0 ? order : image.arch().compareTo(other.arch())) > 0;
  }

  public boolean hasKernel(long hostAddress) {
    return entries.stream()
        .anyMatch(entry -> entry.isKernel() && entry.hostAddress() == hostAddress);
  }

  boolean isFromClang23OrLater() {
    return images.stream()
        .filter(image -> Elf.is64BitLittleEndian(image.bytes()))
        .map(image -> Elf.read(image.bytes()))
        .anyMatch(image -> isSignedByClang(23, image) || hasSmallEnvironments(image));
  }

  private static boolean isSignedByClang(int leastVersion, Elf image) {
    byte[] comment =
        image.section(".comment").orElse(MemorySegment.NULL).toArray(ValueLayout.JAVA_BYTE);
    return Pattern.compile("clang version (\\d{1,4})")
        .matcher(new String(comment, StandardCharsets.ISO_8859_1))
        .results()
        .anyMatch(version -> Integer.parseInt(version.group(1)) >= leastVersion);
  }

  /** NVIDIA's assembler drops the compiler's signature, but this tells as much. */
  private static boolean hasSmallEnvironments(Elf image) {
    return image.symbols().stream()
        .anyMatch(
            symbol ->
                symbol.sizeBytes() == KernelEnvironment.BYTES_WITHOUT_COUNT
                    && symbol.name().endsWith(KernelEnvironment.SUFFIX));
  }

  List<OffloadEntry> entries() {
    return entries;
  }

  HostVariables variables() {
    return variables;
  }

  boolean isUnregistered() {
    return unregistered;
  }

  void markUnregistered() {
    unregistered = true;
  }

  private static MemorySegment imageAt(long record) {
    long begin = NativeMemory.getLong(record);
    long sizeBytes = NativeMemory.getLong(record + Long.BYTES) - begin;
    if (begin <= 0 || sizeBytes < 0 || sizeBytes > MAX_IMAGE_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the device image is corrupt: it has an impossible size, " + sizeBytes + " bytes");
    }
    return NativeMemory.segment(begin, sizeBytes);
  }
}
