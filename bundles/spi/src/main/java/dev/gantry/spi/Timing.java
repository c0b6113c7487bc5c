package dev.gantry.spi;

import java.util.function.LongConsumer;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A device extension that reads the device's clock. Without it, a host function reads the host's.
 */
@ConsumerType
public interface Timing {
  /**
   * Notes when a queue gets here, in nanoseconds that compare across this device's queues and lie
   * near {@link System#nanoTime}. The receiver is called, and must not wait, at the latest before
   * {@link Queue#await} reports a later mark.
   */
  void stamp(Queue queue, LongConsumer receiver);
}
