package dev.gantry.spi;

import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** A device extension that gives part of a graph a native form, which is cheaper to submit. */
@ConsumerType
public interface Batching {
  /** Commands that run in order, any number of times. */
  interface Batch extends AutoCloseable {
    /** Submits all of the commands to a queue of the same device. */
    void submitTo(Queue queue);

    /** Releases a batch that is no longer running. */
    @Override
    void close();
  }

  /** Calls {@code commands} once, and keeps what it issues instead of running it. */
  Batch record(Consumer<Commands> commands);
}
