package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.openmp.mapping.ProgramTraits;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The binaries that are registered now, and what they require of devices. */
public final class Binaries implements ProgramTraits {
  private static final long REVERSE_OFFLOAD = 0x2;
  private static final long UNIFIED_ADDRESS = 0x4;
  private static final long UNIFIED_SHARED_MEMORY = 0x8;

  /** The clauses on which all compilation units have to agree. */
  private static final long AGREED = REVERSE_OFFLOAD | UNIFIED_ADDRESS | UNIFIED_SHARED_MEMORY;

  private final Map<Long, Binary> byDescriptor = new LinkedHashMap<>();

  /** A new list after every change, so that a device sees by identity whether it is up to date. */
  private volatile Binary[] all = {};

  private volatile long requirements;

  /** Read at the first strided update, as few programs have one. */
  private volatile @Nullable Boolean boundsInBytes;

  /** The formats name the targets of images that only a driver can read. */
  public Binary register(
      long descriptor,
      String path,
      boolean unloadable,
      Function<MemorySegment, Optional<String>> formats) {
    try {
      Binary binary = new Binary(descriptor, path, unloadable, formats);
      for (OffloadEntry entry : binary.entries()) {
        if (entry.isRequires()) {
          require(entry.data());
        }
      }
      synchronized (this) {
        byDescriptor.put(descriptor, binary);
        all = byDescriptor.values().toArray(new Binary[0]);
      }
      return binary;
    } catch (OffloadException failure) {
      throw failure.within(path);
    }
  }

  public synchronized @Nullable Binary unregister(long descriptor) {
    Binary binary = byDescriptor.remove(descriptor);
    if (binary != null) {
      binary.markUnregistered();
      all = byDescriptor.values().toArray(new Binary[0]);
    }
    return binary;
  }

  /** Adds the {@code requires} clauses of one compilation unit. */
  public synchronized void require(long clauses) {
    if (requirements != 0 && ((requirements ^ clauses) & AGREED) != 0) {
      long differing = (requirements ^ clauses) & AGREED;
      String clause =
          (differing & UNIFIED_SHARED_MEMORY) != 0
              ? "unified_shared_memory"
              : (differing & UNIFIED_ADDRESS) != 0 ? "unified_address" : "reverse_offload";
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "'requires "
              + clause
              + "' appears in some of the program's compilation units but not in all");
    }
    requirements |= clauses;
  }

  /** The caller leaves the array as it is. */
  public Binary[] all() {
    return all;
  }

  @Override
  public boolean hasBoundsInBytes() {
    Boolean known = boundsInBytes;
    if (known == null) {
      known = Stream.of(all).anyMatch(Binary::isFromClang23OrLater);
      boundsInBytes = known;
    }
    return known;
  }

  @Override
  public boolean requiresSharedMemory() {
    return (requirements & UNIFIED_SHARED_MEMORY) != 0;
  }
}
