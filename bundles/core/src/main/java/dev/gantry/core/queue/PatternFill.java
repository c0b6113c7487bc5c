package dev.gantry.core.queue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/** Repeats a pattern over a device range: it sends the pattern once, and doubles it in place. */
public final class PatternFill {
  private PatternFill() {}

  /** The size of the range is a multiple of the pattern's. */
  public static void submit(WorkQueue queue, long address, byte[] pattern, long sizeBytes) {
    if (pattern.length == 0 || sizeBytes % pattern.length != 0) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a pattern of " + pattern.length + " bytes cannot fill " + sizeBytes);
    }
    if (pattern.length == 1 || sizeBytes == 0) {
      byte value = pattern[0];
      queue.submit(commands -> commands.fill(address, value, sizeBytes));
      return;
    }
    MemoryPool pinned = queue.owner.pinned;
    long blockBytes = SizeClasses.blockBytes(pattern.length, 1);
    AtomicLong first = new AtomicLong();
    try {
      queue.submit(
          commands -> {
            first.set(pinned.allocate(blockBytes));
            NativeMemory.segment(first.get(), pattern.length)
                .copyFrom(MemorySegment.ofArray(pattern));
            commands.copyToDevice(address, first.get(), pattern.length);
            for (long done = pattern.length; done < sizeBytes; done *= 2) {
              commands.copyOnDevice(address + done, address, Math.min(done, sizeBytes - done));
            }
          });
    } finally {
      if (first.get() != 0) {
        queue.afterwards(
            () -> queue.owner.device.ifStillOpen(() -> pinned.release(first.get(), blockBytes)));
      }
    }
  }
}
