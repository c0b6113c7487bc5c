package dev.gantry.driver.host;

import dev.gantry.spi.ffi.NativeMemory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a large copy or a grid over the cores. The caller works too, and never waits for a helper
 * that has not taken a piece. While the crew is busy, another caller works alone.
 */
final class Crew implements AutoCloseable {
  private static final long MIN_PARALLEL_BYTES = 4 << 20;

  /** Few and large, because libc bypasses the cache only for a large copy. */
  private static final int MAX_COPY_PIECES = 16;

  private static final int COPY_PIECES_PER_CORE = 2;
  private static final int GRID_PIECES_PER_CORE = 8;
  static final long STACK_BYTES = 8 << 20;
  private static final long PAGE_BYTES = 4096;

  private final int cores = Runtime.getRuntime().availableProcessors();
  private final AtomicBoolean inUse = new AtomicBoolean();
  private final AtomicInteger piecesUnclaimed = new AtomicInteger();
  private final AtomicInteger piecesUnfinished = new AtomicInteger();
  private final List<Thread> helpers = new CopyOnWriteArrayList<>();
  private @Nullable StandIns standIns;
  private volatile boolean closed;
  private volatile int failure;

  // The job: written before piecesUnclaimed is set, and read after a piece is claimed.
  private final long[] words = new long[5];
  private boolean isCopy;
  private int pieces;
  private @Nullable Thread caller;

  void copy(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes < MIN_PARALLEL_BYTES
        || Math.abs(toAddress - fromAddress) < sizeBytes
        || !inUse.compareAndSet(false, true)) {
      NativeMemory.copy(toAddress, fromAddress, sizeBytes);
      return;
    }
    int count = Math.min(cores * COPY_PIECES_PER_CORE, MAX_COPY_PIECES);
    long pieceBytes = (Math.ceilDiv(sizeBytes, count) + PAGE_BYTES - 1) & -PAGE_BYTES;
    isCopy = true;
    share(
        (int) Math.ceilDiv(sizeBytes, pieceBytes),
        toAddress,
        fromAddress,
        sizeBytes,
        pieceBytes,
        0);
  }

  /** Runs a grid; the last four are parameters of {@link Helper#LAUNCH}. */
  void launch(long groups, HostKernel kernel, long arguments, long first, long second, long third) {
    if (Thread.currentThread().isVirtual()) {
      standIns().run(() -> launch(groups, kernel, arguments, first, second, third));
      return;
    }
    long record = kernel.record().address();
    if (groups == 1 || !inUse.compareAndSet(false, true)) {
      kernel.check((int) Helper.LAUNCH.call(record, arguments, first, second, third, pair(0, 1)));
      return;
    }
    isCopy = false;
    int count = (int) Math.min(groups, (long) cores * GRID_PIECES_PER_CORE);
    kernel.check(share(count, record, arguments, first, second, third));
  }

  static long pair(int low, int high) {
    return Integer.toUnsignedLong(low) | (long) high << 32;
  }

  @Override
  public synchronized void close() {
    closed = true;
    helpers.forEach(LockSupport::unpark);
    if (standIns != null) {
      standIns.close();
    }
  }

  private synchronized StandIns standIns() {
    if (standIns == null) {
      standIns = new StandIns();
    }
    return standIns;
  }

  /** Returns the status of a piece that has failed, or 0. */
  private int share(int count, long a, long b, long c, long d, long e) {
    try {
      while (helpers.size() < Math.min(cores, count) - 1) {
        helpers.add(
            Thread.ofPlatform()
                .name("gantry-crew")
                .daemon()
                .stackSize(STACK_BYTES)
                .start(this::help));
      }
      words[0] = a;
      words[1] = b;
      words[2] = c;
      words[3] = d;
      words[4] = e;
      pieces = count;
      failure = 0;
      caller = Thread.currentThread();
      piecesUnfinished.set(count);
      piecesUnclaimed.set(count);
      for (int helper = 0; helper < Math.min(helpers.size(), count - 1); helper++) {
        LockSupport.unpark(helpers.get(helper));
      }
      work();
      for (long start = System.nanoTime(); piecesUnfinished.get() != 0; ) {
        Waiting.spinOrPark(start, Long.MAX_VALUE);
      }
      return failure;
    } finally {
      inUse.set(false);
    }
  }

  private void work() {
    for (int left = piecesUnclaimed.get(); left > 0; left = piecesUnclaimed.get()) {
      if (piecesUnclaimed.compareAndSet(left, left - 1)) {
        Thread waiting = caller;
        run(pieces - left);
        if (piecesUnfinished.decrementAndGet() == 0) {
          LockSupport.unpark(waiting);
        }
      }
    }
  }

  private void run(int piece) {
    if (isCopy) {
      long offset = piece * words[3];
      NativeMemory.copy(
          words[0] + offset, words[1] + offset, Math.min(words[3], words[2] - offset));
    } else if (failure == 0) {
      long part = pair(piece, pieces);
      int status = (int) Helper.LAUNCH.call(words[0], words[1], words[2], words[3], words[4], part);
      if (status != 0) {
        failure = status;
      }
    }
  }

  private void help() {
    while (!closed) {
      work();
      // The next launch often follows at once, and a wake-up takes as long as a small one.
      for (long start = System.nanoTime(); piecesUnclaimed.get() == 0 && !closed; ) {
        Waiting.spinOrPark(start, Long.MAX_VALUE);
      }
    }
  }
}
