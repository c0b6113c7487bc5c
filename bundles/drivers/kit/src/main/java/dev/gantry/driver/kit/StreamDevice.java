package dev.gantry.driver.kit;

import dev.gantry.spi.Device;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import java.util.function.LongConsumer;

/** A GPU whose queues are {@link StreamQueue}s on its vendor's streams. */
public abstract class StreamDevice<S extends CommandStream> implements Device, Timing {
  /** For the streams' copies of pageable memory. A device that uses it closes it. */
  @SuppressWarnings("this-escape") // It calls nothing until the first copy.
  public final StagedCopies staged = new StagedCopies(this, this::newStream);

  private final String threadName;

  /** Takes the name for the threads on which its queues run host functions. */
  protected StreamDevice(String threadName) {
    this.threadName = threadName;
  }

  /** Creates a stream, which the caller closes. Any thread may call it. */
  protected abstract S newStream();

  @Override
  public final Queue createQueue() {
    return queueOn(newStream());
  }

  @Override
  public final void stamp(Queue queue, LongConsumer receiver) {
    ((StreamQueue) queue).stamp(receiver);
  }

  /** Returns a queue that owns a stream, such as one with a priority. */
  protected final Queue queueOn(S stream) {
    return new StreamQueue(stream, threadName);
  }

  /** Does {@link StreamQueue#share} for one of its queues. */
  @SuppressWarnings("unchecked") // Each came from queueOn.
  protected final S share(Queue queue) {
    return (S) ((StreamQueue) queue).share();
  }
}
