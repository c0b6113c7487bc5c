package dev.gantry.core.transfer;

import dev.gantry.MemoryKind;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.program.Command;
import dev.gantry.spi.Commands;
import dev.gantry.spi.ffi.NativeMemory;

/**
 * Runs {@link Transfers} on a queue, where each copy costs microseconds. Small copies that are
 * neighbours on the device form a run, which travels as one copy through pinned memory. So does a
 * small copy by itself.
 */
final class Coalescer implements Command {
  /** Staging this much costs about as long as submitting one more copy. */
  private static final long BYTES_PER_SAVED_COPY = 16 * 1024;

  /** Reading a gap is harmless, and cheaper than a second copy up to about this size. */
  private static final long MAX_READ_GAP_BYTES = 1024;

  /** A copy of pageable memory waits by itself. Up to this size, staging costs less than that. */
  private static final long MAX_SMALL_BYTES = 64 * 1024;

  private static final long MAX_SMALL_TOTAL_BYTES = 1 << 20;

  private static final long UNSTAGED = -1;

  private final Transfers plan;
  private int[] order = new int[0];
  private int[] merged = new int[0];

  /** By copy: its place in the staging block, or {@link #UNSTAGED}. */
  private long[] stagedAt = new long[0];

  /** The device address and size of each run; they follow each other in the staging block. */
  private long[] runs = new long[0];

  private int runCount;
  private long stagedBytes;
  private long staging;

  Coalescer(Transfers plan) {
    this.plan = plan;
  }

  /** Decides what is staged, and stages what goes to the device. Call {@link #release} later. */
  void prepare(OpenDevice device) {
    sortByDeviceAddress();
    // A remote device's pinned memory is no nearer to it than any other.
    findRuns(device.remote() == null ? MAX_SMALL_BYTES : 0);
    if (runCount != 0) {
      staging = device.pool(MemoryKind.PINNED).allocate(SizeClasses.blockBytes(stagedBytes, 1));
    }
    if (plan.isToDevice()) {
      exchangeWithHost();
    }
  }

  /** Hands the host what the device has staged, once the copies are over. */
  void deliver() {
    if (!plan.isToDevice()) {
      exchangeWithHost();
    }
  }

  void release(OpenDevice device) {
    long block = staging;
    if (block != 0) {
      staging = 0;
      device.pool(MemoryKind.PINNED).release(block, SizeClasses.blockBytes(stagedBytes, 1));
    }
  }

  @Override
  public void submitTo(Commands commands) {
    long host = staging;
    for (int run = 0; run < runCount; run++) {
      plan.submit(commands, runs[2 * run], host, runs[2 * run + 1]);
      host += runs[2 * run + 1];
    }
    for (int copy = 0; copy < plan.count(); copy++) {
      if (stagedAt[copy] == UNSTAGED) {
        plan.submit(
            commands, plan.deviceAddress(copy), plan.hostAddress(copy), plan.sizeBytes(copy));
      }
    }
  }

  private void exchangeWithHost() {
    for (int copy = 0; copy < plan.count(); copy++) {
      if (stagedAt[copy] == UNSTAGED) {
        continue;
      }
      if (plan.isToDevice()) {
        NativeMemory.copy(staging + stagedAt[copy], plan.hostAddress(copy), plan.sizeBytes(copy));
      } else {
        NativeMemory.copy(plan.hostAddress(copy), staging + stagedAt[copy], plan.sizeBytes(copy));
      }
    }
  }

  /** Copies that overlap always fall in one run, so they are all staged or all keep their order. */
  private void findRuns(long smallBytes) {
    runCount = 0;
    stagedBytes = 0;
    int next = 0;
    while (next < plan.count()) {
      int first = next;
      long extent = plan.extent(order[first]);
      long begin = plan.deviceAddress(order[first]);
      long end = begin;
      long reach = begin;
      for (;
          next < plan.count()
              && plan.extent(order[next]) == extent
              && plan.deviceAddress(order[next]) <= reach;
          next++) {
        long copyEnd = plan.deviceAddress(order[next]) + plan.sizeBytes(order[next]);
        end = Math.max(end, copyEnd);
        reach =
            Math.max(
                reach,
                copyEnd + (plan.isToDevice() ? plan.slackBytes(order[next]) : MAX_READ_GAP_BYTES));
      }
      boolean staged =
          end - begin <= (next - first - 1) * BYTES_PER_SAVED_COPY
              || (end - begin <= smallBytes && stagedBytes < MAX_SMALL_TOTAL_BYTES);
      for (int member = first; member < next; member++) {
        stagedAt[order[member]] =
            staged ? stagedBytes + plan.deviceAddress(order[member]) - begin : UNSTAGED;
      }
      if (staged) {
        runs[2 * runCount] = begin;
        runs[2 * runCount + 1] = end - begin;
        runCount++;
        stagedBytes += end - begin;
      }
    }
  }

  /** A merge sort of positions: the library sorts primitives only by their own value. */
  private void sortByDeviceAddress() {
    int count = plan.count();
    if (order.length < count) {
      order = new int[2 * count];
      merged = new int[2 * count];
      stagedAt = new long[2 * count];
      runs = new long[2 * order.length];
    }
    for (int copy = 0; copy < count; copy++) {
      order[copy] = copy;
    }
    for (int width = 1; width < count; width *= 2) {
      for (int low = 0; low < count; low += 2 * width) {
        merge(low, Math.min(low + width, count), Math.min(low + 2 * width, count));
      }
      int[] sorted = merged;
      merged = order;
      order = sorted;
    }
  }

  private void merge(int low, int middle, int high) {
    int left = low;
    int right = middle;
    for (int to = low; to < high; to++) {
      boolean fromLeft =
          right == high
              || (left < middle
                  && plan.deviceAddress(order[left]) <= plan.deviceAddress(order[right]));
      merged[to] = fromLeft ? order[left++] : order[right++];
    }
  }
}
