package dev.gantry.driver.kit;

import dev.gantry.spi.Device;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import java.util.function.LongConsumer;

/** A GPU whose queues are {@link StreamQueue}s on its vendor's streams. */
public abstract class StreamDevice<S extends CommandStream> implements Device, Timing {
  @SuppressWarnings("this-escape") // It calls nothing until the first copy.
  public final StagedCopies staged = new StagedCopies(this, this::newStream);

  private final String threadName;

  protected StreamDevice(String threadName) {
    this.threadName = threadName;
  }

  protected abstract S newStream();

  @Override
  public final Queue createQueue() {
    return queueOn(newStream());
  }

  @Override
  public final void stamp(Queue queue, LongConsumer receiver) {
    ((StreamQueue) queue).stamp(receiver);
  }

  protected final Queue queueOn(S stream) {
    return new StreamQueue(stream, threadName);
  }

  /** Does {@link StreamQueue#share} for one of its queues. */
  @SuppressWarnings("unchecked") // Each came from queueOn.
  protected final S share(Queue queue) {
    return (S) ((StreamQueue) queue).share();
  }
}
