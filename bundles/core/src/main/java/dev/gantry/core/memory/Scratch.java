package dev.gantry.core.memory;

import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Native memory for the values of one call. What it gave stays in place until {@link #reset}. */
public final class Scratch {
  private static final long CHUNK_BYTES = 4096;
  private static final long MAX_KEPT_BYTES = 1 << 20;

  /** The garbage collector frees a chunk once it has left this list. */
  private final List<MemorySegment> chunks = new ArrayList<>();

  private long start;
  private long next;
  private long end;

  /** Returns the address of memory that is aligned to eight bytes. */
  public long take(long sizeBytes) {
    long rounded = SizeClasses.roundUp(sizeBytes, Long.BYTES);
    if (rounded > end - next) {
      grow(rounded);
    }
    next += rounded;
    return next - rounded;
  }

  /** Returns the address of a copy of the value. */
  public long word(long value) {
    long address = take(Long.BYTES);
    NativeMemory.putLong(address, value);
    return address;
  }

  public void reset() {
    if (end - start > MAX_KEPT_BYTES) {
      chunks.clear();
      start = 0;
      end = 0;
    } else if (chunks.size() > 1) {
      chunks.subList(0, chunks.size() - 1).clear();
    }
    next = start;
  }

  private void grow(long sizeBytes) {
    long chunkBytes = Math.max(sizeBytes, Math.max(CHUNK_BYTES, 2 * (end - start)));
    MemorySegment chunk = Arena.ofAuto().allocate(chunkBytes, SizeClasses.MIN_ALIGNMENT);
    chunks.add(chunk);
    start = chunk.address();
    next = start;
    end = start + chunkBytes;
  }
}
