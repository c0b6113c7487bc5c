package dev.gantry.driver.levelzero;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A context's events, which are reused. */
final class ZeEvents {
  private static final int POOL_SIZE = 64;
  private static final long NO_LIMIT = -1;

  /**
   * The end of one command. It may be reset only when no command signals it or waits for it any
   * more, so each of those holds it, as does each user of it as a fence.
   */
  final class Event implements Fence {
    final long handle;

    /** Where a command can leave the device's time. */
    final long stampAddress;

    // What the command waits for. Guarded by its stream.
    @Nullable Event previous;
    @Nullable Event foreign;

    private final AtomicInteger holders = new AtomicInteger();

    private Event(long handle, long stampAddress) {
      this.handle = handle;
      this.stampAddress = stampAddress;
    }

    Event hold() {
      holders.incrementAndGet();
      return this;
    }

    boolean await(long timeoutNanos) {
      int status = Ze.EVENT_HOST_SYNCHRONIZE.status(handle, timeoutNanos, 0, 0, 0, 0);
      if (status == ZeAbi.ZE_RESULT_NOT_READY) {
        return false;
      }
      context.check(Ze.EVENT_HOST_SYNCHRONIZE, status);
      return true;
    }

    @Override
    public boolean isDone() {
      return await(0);
    }

    @Override
    public void finish() {
      context.call(Ze.EVENT_HOST_SYNCHRONIZE, handle, NO_LIMIT, 0, 0);
    }

    @Override
    public long nanos() {
      return clock.nanosOf(NativeMemory.getLong(stampAddress));
    }

    @Override
    public void close() {
      if (holders.decrementAndGet() == 0) {
        giveBack(this);
      }
    }
  }

  private final ZeContext context;
  private final ZeMemory memory;
  private final ZeClock clock;

  // Guarded by this.
  private final ArrayDeque<Event> idle = new ArrayDeque<>();
  private final ArrayDeque<Runnable> releases = new ArrayDeque<>();

  ZeEvents(ZeContext context, ZeMemory memory) {
    this.context = context;
    this.memory = memory;
    clock = new ZeClock(context);
  }

  /** Returns an event that is not signalled, and is held once. */
  Event borrow() {
    Event event = take().hold();
    try {
      context.call(Ze.EVENT_HOST_RESET, event.handle, 0, 0, 0);
    } catch (OffloadException failure) {
      event.close();
      throw failure;
    }
    return event;
  }

  synchronized void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }

  private synchronized Event take() {
    if (idle.isEmpty()) {
      addPool();
    }
    return idle.pop();
  }

  private synchronized void giveBack(Event event) {
    idle.push(event);
  }

  private void addPool() {
    long stamps = memory.allocate(MemoryKind.PINNED, (long) POOL_SIZE * Long.BYTES, Long.BYTES);
    releases.push(() -> memory.free(stamps));
    try (Arena arena = Arena.ofConfined()) {
      long pool = createPool(arena);
      releases.push(() -> context.release(Ze.EVENT_POOL_DESTROY, pool));
      Struct description =
          Struct.of(arena, ZeAbi.ze_event_desc_t__, ZeAbi.ZE_STRUCTURE_TYPE_EVENT_DESC)
              .withInt(ZeAbi.ze_event_desc_t__signal, ZeAbi.ZE_EVENT_SCOPE_FLAG_HOST)
              .withInt(ZeAbi.ze_event_desc_t__wait, ZeAbi.ZE_EVENT_SCOPE_FLAG_HOST);
      for (int index = 0; index < POOL_SIZE; index++) {
        long event =
            context.create(
                Ze.EVENT_CREATE, pool, description.withInt(ZeAbi.ze_event_desc_t__index, index));
        releases.push(() -> context.release(Ze.EVENT_DESTROY, event));
        idle.add(new Event(event, stamps + (long) index * Long.BYTES));
      }
    }
  }

  private long createPool(Arena arena) {
    Struct description =
        Struct.of(arena, ZeAbi.ze_event_pool_desc_t__, ZeAbi.ZE_STRUCTURE_TYPE_EVENT_POOL_DESC)
            .withInt(ZeAbi.ze_event_pool_desc_t__flags, ZeAbi.ZE_EVENT_POOL_FLAG_HOST_VISIBLE)
            .withInt(ZeAbi.ze_event_pool_desc_t__count, POOL_SIZE);
    long devices = arena.allocateFrom(ValueLayout.JAVA_LONG, context.adapter.device).address();
    long out = OutWords.cleared(0);
    context.check(
        Ze.EVENT_POOL_CREATE,
        Ze.EVENT_POOL_CREATE.status(context.handle, description.address(), 1, devices, out, 0));
    return NativeMemory.getLong(out);
  }
}
