package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import java.util.zip.CRC32C;

/** Looks at the host's and the devices' memory. */
final class Memory {
  /** A NaN as a float, and twice over as a double, so that arithmetic passes it on. */
  static final int POISON = 0x7FF5A5A5;

  private static final long CHUNK_BYTES = 4 << 20;
  private static final int POISON_BYTES = 64 * 1024;
  private static final MemorySegment POISONED = poisoned();
  private static final NativeFunction READ_PROCESS = NativeFunction.libc("process_vm_readv");

  /** Linux takes the process id for the main thread, which may have ended. */
  private static final NativeFunction THREAD_ID = NativeFunction.libc("gettid");

  private Memory() {}

  /** Returns poison whose first byte belongs at an offset; the size is at most 60 KiB. */
  static MemorySegment poison(long offset, long sizeBytes) {
    return POISONED.asSlice(offset % Integer.BYTES, sizeBytes);
  }

  /** Fills a device range that starts at an offset of its storage. */
  static void poison(ToolDevice device, long address, long offset, long sizeBytes) {
    long step = POISON_BYTES - Long.BYTES;
    for (long done = 0; done < sizeBytes; done += step) {
      device.write(address + done, poison(offset, Math.min(step, sizeBytes - done)));
    }
  }

  /** Shows a device range in parts, each with its offset in the range. */
  static void visit(
      ToolDevice device, long address, long sizeBytes, ObjLongConsumer<MemorySegment> visitor) {
    if (device.hasHostMemory()) {
      visitHost(address, sizeBytes, visitor);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(sizeBytes, CHUNK_BYTES));
      for (long done = 0; done < sizeBytes; done += CHUNK_BYTES) {
        MemorySegment part = buffer.asSlice(0, Math.min(CHUNK_BYTES, sizeBytes - done));
        device.read(address + done, part);
        visitor.accept(part, done);
      }
    }
  }

  static long checksum(ToolDevice device, long address, long sizeBytes) {
    CRC32C sum = new CRC32C();
    visit(device, address, sizeBytes, (part, _) -> sum.update(part.asByteBuffer()));
    return sum.getValue();
  }

  static long checksumOfHost(long address, long sizeBytes) {
    CRC32C sum = new CRC32C();
    visitHost(address, sizeBytes, (part, _) -> sum.update(part.asByteBuffer()));
    return sum.getValue();
  }

  /** Copies host memory that may not be readable, and returns whether it was. */
  static boolean tryCopy(long toAddress, long fromAddress, long sizeBytes) {
    try (Arena arena = Arena.ofConfined()) {
      for (long done = 0, copied; done < sizeBytes; done += copied) {
        long vectors =
            arena
                .allocateFrom(
                    ValueLayout.JAVA_LONG,
                    toAddress + done,
                    sizeBytes - done,
                    fromAddress + done,
                    sizeBytes - done)
                .address();
        copied = READ_PROCESS.call(THREAD_ID.call(0), vectors, 1, vectors + 2 * Long.BYTES, 1, 0);
        if (copied <= 0) {
          return false;
        }
      }
      return true;
    }
  }

  private static void visitHost(
      long address, long sizeBytes, ObjLongConsumer<MemorySegment> visitor) {
    for (long done = 0; done < sizeBytes; done += CHUNK_BYTES) {
      visitor.accept(
          NativeMemory.segment(address + done, Math.min(CHUNK_BYTES, sizeBytes - done)), done);
    }
  }

  private static MemorySegment poisoned() {
    int[] words = new int[POISON_BYTES / Integer.BYTES];
    Arrays.fill(words, POISON);
    return Arena.ofAuto().allocateFrom(ValueLayout.JAVA_INT, words);
  }
}
