package dev.gantry.core.events;

import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.ToolDevice;
import java.util.concurrent.atomic.AtomicInteger;

/** One call into the runtime: what all of its scopes have in common. One thread uses it. */
public final class Origin {
  /** A thread's queue, which numbers its own scopes so that threads share no counter. */
  private static final class ThreadQueue {
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final int SCOPE_BITS = 40;

    final int number = NUMBERS.getAndIncrement();
    long lastId = (long) number << SCOPE_BITS;
  }

  static final int THREADS_OWN = -1;

  private static final ThreadLocal<ThreadQueue> OWN = ThreadLocal.withInitial(ThreadQueue::new);

  final Listener[] listeners;
  final ToolDevice device;
  final SourcePosition position;
  final long returnAddress;
  private final ThreadQueue own = OWN.get();
  private int queue = THREADS_OWN;

  /** Which of the listeners is being told. */
  int told;

  public Origin(Audience audience, ToolDevice device, SourcePosition position, long returnAddress) {
    listeners = audience.listeners;
    this.device = device;
    this.position = position;
    this.returnAddress = returnAddress;
  }

  Origin(Audience audience, ToolDevice device, int queue) {
    this(audience, device, SourcePosition.UNKNOWN, 0);
    this.queue = queue;
  }

  static int newQueueNumber() {
    return ThreadQueue.NUMBERS.getAndIncrement();
  }

  int queue() {
    return queue == THREADS_OWN ? own.number : queue;
  }

  long nextId() {
    return ++own.lastId;
  }
}
