package dev.gantry.driver.host;

import dev.gantry.spi.ffi.NativeMemory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a large copy over a few cores, since one core cannot fill the memory bus. The caller
 * copies too and never waits for a helper that has not taken a piece.
 */
final class ParallelCopy implements AutoCloseable {
  private static final long MIN_PARALLEL_BYTES = 4 << 20;
  private static final int MAX_HELPERS = 7;

  /** Few and large, because libc bypasses the cache only for a large copy. */
  private static final int PIECES_PER_THREAD = 2;

  private static final long PAGE_BYTES = 4096;

  private final AtomicBoolean inUse = new AtomicBoolean();
  private final AtomicInteger piecesUnclaimed = new AtomicInteger();
  private final AtomicInteger piecesUnfinished = new AtomicInteger();
  private volatile Thread @Nullable [] helpers;
  private volatile boolean closed;

  // Written before piecesUnclaimed is set, and read after a piece is claimed.
  private long to;
  private long from;
  private long totalBytes;
  private long pieceBytes;
  private @Nullable Thread caller;

  void copy(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes < MIN_PARALLEL_BYTES
        || Math.abs(toAddress - fromAddress) < sizeBytes
        || !inUse.compareAndSet(false, true)) {
      NativeMemory.copy(toAddress, fromAddress, sizeBytes);
      return;
    }
    try {
      share(toAddress, fromAddress, sizeBytes);
    } finally {
      inUse.set(false);
    }
  }

  @Override
  public void close() {
    closed = true;
    Thread[] threads = helpers;
    if (threads != null) {
      wake(threads);
    }
  }

  private void share(long toAddress, long fromAddress, long sizeBytes) {
    Thread[] threads = helpers();
    to = toAddress;
    from = fromAddress;
    totalBytes = sizeBytes;
    pieceBytes =
        (Math.ceilDiv(sizeBytes, (threads.length + 1) * PIECES_PER_THREAD) + PAGE_BYTES - 1)
            & -PAGE_BYTES;
    caller = Thread.currentThread();
    int pieces = (int) Math.ceilDiv(sizeBytes, pieceBytes);
    piecesUnfinished.set(pieces);
    piecesUnclaimed.set(pieces);
    wake(threads);
    copyPieces();
    while (piecesUnfinished.get() != 0) {
      LockSupport.park(this);
    }
  }

  private void copyPieces() {
    for (int left = piecesUnclaimed.get(); left > 0; left = piecesUnclaimed.get()) {
      if (piecesUnclaimed.compareAndSet(left, left - 1)) {
        Thread waiting = caller;
        long offset = (left - 1) * pieceBytes;
        NativeMemory.copy(to + offset, from + offset, Math.min(pieceBytes, totalBytes - offset));
        if (piecesUnfinished.decrementAndGet() == 0) {
          LockSupport.unpark(waiting);
        }
      }
    }
  }

  private Thread[] helpers() {
    Thread[] threads = helpers;
    if (threads == null) {
      threads = new Thread[Math.min(Runtime.getRuntime().availableProcessors() - 1, MAX_HELPERS)];
      for (int index = 0; index < threads.length; index++) {
        threads[index] = Thread.ofPlatform().name("gantry-copy").daemon().start(this::help);
      }
      helpers = threads;
    }
    return threads;
  }

  private void help() {
    while (!closed) {
      copyPieces();
      LockSupport.park(this);
    }
  }

  private static void wake(Thread[] threads) {
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
  }
}
