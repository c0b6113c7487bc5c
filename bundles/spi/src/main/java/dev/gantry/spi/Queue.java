package dev.gantry.spi;

import dev.gantry.OffloadException;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Runs commands in order, apart from the caller, who keeps their memory valid until a later mark is
 * reached. One thread at a time submits; any thread may wait.
 */
@ConsumerType
public interface Queue extends Commands, AutoCloseable {
  /**
   * Runs a function on some host thread in its turn; later commands wait for it. If it throws, the
   * queue fails with what it threw.
   */
  void callHost(Runnable function);

  /** Holds back later commands until another queue of the same device has reached a mark. */
  default void waitFor(Queue other, long mark) {
    callHost(() -> other.await(mark, Long.MAX_VALUE));
  }

  /** Starts the commands that the driver has collected. {@link #mark} does so too. */
  default void flush() {}

  /** Returns a mark that is reached when all that was submitted so far is done. Marks only rise. */
  long mark();

  /**
   * Waits for a mark, and returns whether it was reached in time. A time of zero only asks. An
   * interrupt does not end the wait.
   *
   * @throws OffloadException if a command before the mark failed; the queue then stays failed
   */
  boolean await(long mark, long timeoutNanos);

  /**
   * Releases the queue. Each command that it still has is finished or dropped: none may touch
   * memory afterwards, as that may be freed next.
   */
  @Override
  void close();
}
