package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.invoke.VarHandle;

/**
 * Messages on their way from one process to another, in shared memory. A record is its size and
 * then its bytes, and the size is written last. Each side keeps its own position to itself, so
 * nothing that the other writes can lead it outside the ring.
 */
final class Ring {
  private static final int LINE_BYTES = 64;
  private static final int CAPACITY_BYTES = 4 * Protocol.MAX_MESSAGE_BYTES;

  // Two words before the records, each on lines of its own.
  private static final long TAKEN = 0;
  private static final long ASLEEP = 2L * LINE_BYTES;
  private static final int RECORDS = 4 * LINE_BYTES;

  static final int BYTES = RECORDS + CAPACITY_BYTES;

  private static final int FUTEX = 202;
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final NativeFunction SYSCALL = NativeFunction.libc("syscall");

  private final long base;

  /** How many bytes this side has written, or read. */
  private long position;

  /** For the writer: how far the reader had got when last asked. */
  private long taken;

  Ring(long base) {
    this.base = base;
  }

  /** Adds a message, or returns false if there is no room now. */
  boolean offer(long address, int sizeBytes) {
    long end = position + recordBytes(sizeBytes);
    if (end + LINE_BYTES - taken > CAPACITY_BYTES) {
      taken = NativeMemory.getLong(base + TAKEN);
      VarHandle.acquireFence();
      if (end + LINE_BYTES - taken > CAPACITY_BYTES) {
        return false;
      }
    }
    NativeMemory.putInt(addressOf(end), 0);
    int first = bytesBeforeWrap(sizeBytes);
    if (first < sizeBytes) {
      NativeMemory.copy(addressOf(0), address + first, sizeBytes - first);
    }
    NativeMemory.copy(addressOf(position) + Integer.BYTES, address, first);
    VarHandle.releaseFence();
    NativeMemory.putInt(addressOf(position), sizeBytes);
    position = end;
    VarHandle.fullFence();
    if (NativeMemory.getInt(base + ASLEEP) != 0) {
      NativeMemory.putInt(base + ASLEEP, 0);
      SYSCALL.call(FUTEX, base + ASLEEP, FUTEX_WAKE, 1, 0, 0);
    }
    return true;
  }

  /**
   * Copies the next message out, so that it cannot change while it is read. Returns whether there
   * was one.
   */
  boolean take(long address, int roomBytes) {
    int sizeBytes = nextSize();
    if (sizeBytes == 0) {
      return false;
    }
    if (sizeBytes < Protocol.HEADER_BYTES || sizeBytes > roomBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_VALUE, "a message is corrupt: its size is " + sizeBytes);
    }
    int first = bytesBeforeWrap(sizeBytes);
    NativeMemory.copy(address, addressOf(position) + Integer.BYTES, first);
    if (first < sizeBytes) {
      NativeMemory.copy(address + first, addressOf(0), sizeBytes - first);
    }
    position += recordBytes(sizeBytes);
    VarHandle.releaseFence();
    NativeMemory.putLong(base + TAKEN, position);
    return true;
  }

  boolean isEmpty() {
    return nextSize() == 0;
  }

  /** Asks the writer to wake the reader, and returns false if a message has come already. */
  boolean prepareToSleep() {
    NativeMemory.putInt(base + ASLEEP, 1);
    VarHandle.fullFence();
    return isEmpty();
  }

  void sleep() {
    SYSCALL.call(FUTEX, base + ASLEEP, FUTEX_WAIT, 1, 0, 0);
  }

  private int nextSize() {
    int sizeBytes = NativeMemory.getInt(addressOf(position));
    VarHandle.acquireFence();
    return sizeBytes;
  }

  private int bytesBeforeWrap(int sizeBytes) {
    return (int)
        Math.min(sizeBytes, CAPACITY_BYTES - (position & (CAPACITY_BYTES - 1)) - Integer.BYTES);
  }

  private long addressOf(long at) {
    return base + RECORDS + (at & (CAPACITY_BYTES - 1));
  }

  private static int recordBytes(int sizeBytes) {
    return (Integer.BYTES + sizeBytes + LINE_BYTES - 1) & -LINE_BYTES;
  }
}
