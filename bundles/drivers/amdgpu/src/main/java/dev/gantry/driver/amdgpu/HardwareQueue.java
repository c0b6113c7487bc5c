package dev.gantry.driver.amdgpu;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** An AQL queue, which several streams may share. Its packets run in order. */
final class HardwareQueue {
  static final int PACKET_BYTES = HsaAbi.hsa_kernel_dispatch_packet_t__;

  private static final int ORDERED =
      1 << HsaAbi.HSA_PACKET_HEADER_BARRIER
          | HsaAbi.HSA_FENCE_SCOPE_SYSTEM << HsaAbi.HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
          | HsaAbi.HSA_FENCE_SCOPE_SYSTEM << HsaAbi.HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  private static final int AXES = 3;

  /** The first four bytes of each kind of packet. */
  static final int DISPATCH =
      ORDERED
          | HsaAbi.HSA_PACKET_TYPE_KERNEL_DISPATCH
          | AXES << (Byte.SIZE * HsaAbi.hsa_kernel_dispatch_packet_t__setup);

  static final int BARRIER = ORDERED | HsaAbi.HSA_PACKET_TYPE_BARRIER_AND;

  private static final long NO_HINT = 0xFFFFFFFFL;
  private static final long FULL_PAUSE_NANOS = 20_000;

  final long handle;
  final int pipe;

  /** How many commands of streams are on it and not known to be done. */
  final AtomicInteger depth = new AtomicInteger();

  private final Faults faults;
  private final long ring;
  private final long doorbell;
  private final int capacity;

  HardwareQueue(long agent, long packets, Priority priority, int pipe, Faults faults) {
    this.pipe = pipe;
    this.faults = faults;
    try (Arena arena = Arena.ofConfined()) {
      long out = arena.allocate(ValueLayout.JAVA_LONG).address();
      Hsa.QUEUE_CREATE.callWide(
          arena
              .allocateFrom(
                  ValueLayout.JAVA_LONG,
                  agent,
                  packets,
                  HsaAbi.HSA_QUEUE_TYPE_MULTI,
                  Callbacks.QUEUE_ERROR,
                  faults.record,
                  NO_HINT,
                  NO_HINT,
                  out,
                  0,
                  0)
              .address());
      handle = NativeMemory.getLong(out);
    }
    ring = NativeMemory.getLong(handle + HsaAbi.hsa_queue_t__base_address);
    doorbell = NativeMemory.getLong(handle + HsaAbi.hsa_queue_t__doorbell_signal);
    capacity = NativeMemory.getInt(handle + HsaAbi.hsa_queue_t__size);
    try {
      Hsa.ENABLE_PROFILER.call(handle, 1);
      if (priority != Priority.NORMAL) {
        Hsa.QUEUE_SET_PRIORITY.call(
            handle,
            priority == Priority.HIGH
                ? HsaAbi.HSA_AMD_QUEUE_PRIORITY_HIGH
                : HsaAbi.HSA_AMD_QUEUE_PRIORITY_LOW);
      }
    } catch (OffloadException failure) {
      close();
      throw failure;
    }
  }

  /**
   * Lets the second of two dispatches that follow each other see the first's writes through the
   * GPU's own cache, instead of writing that back and emptying it in between.
   */
  static void fenceOnlyForGpu(MemorySegment first, MemorySegment second) {
    narrow(first, HsaAbi.HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE);
    narrow(second, HsaAbi.HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE);
  }

  /** Adds packets, with one ring of the doorbell unless the queue is too small for them. */
  synchronized void submit(long packets, int count) {
    for (int done = 0; done < count; done += capacity) {
      int part = Math.min(capacity, count - done);
      long first = Hsa.QUEUE_ADD_WRITE_INDEX.value(handle, part, 0, 0, 0);
      while (first + part - Hsa.QUEUE_LOAD_READ_INDEX.value(handle, 0, 0, 0, 0) > capacity) {
        faults.check();
        LockSupport.parkNanos(FULL_PAUSE_NANOS);
      }
      for (int index = 0; index < part; index++) {
        Callbacks.PUBLISH.call(
            ring + (first + index) % capacity * PACKET_BYTES,
            packets + (long) (done + index) * PACKET_BYTES);
      }
      Hsa.SIGNAL_STORE.value(doorbell, first + part - 1, 0, 0, 0);
    }
  }

  void close() {
    Hsa.QUEUE_DESTROY.call(handle, 0);
  }

  private static void narrow(MemorySegment packet, int firstBit) {
    int others = packet.get(ValueLayout.JAVA_INT, 0) & ~(HsaAbi.HSA_FENCE_SCOPE_SYSTEM << firstBit);
    packet.set(ValueLayout.JAVA_INT, 0, others | (HsaAbi.HSA_FENCE_SCOPE_AGENT << firstBit));
  }
}
