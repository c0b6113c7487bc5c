package dev.gantry.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Runs commands in order, apart from the caller, who keeps their memory valid until a later mark is
 * reached. One thread at a time submits; any thread may wait.
 */
@ConsumerType
public interface Queue extends Commands, AutoCloseable {
  /** Returns a mark that is reached when all that was submitted so far is done. Marks only rise. */
  long mark();

  /**
   * Waits for a mark, and returns whether it was reached in time. A time of zero only asks.
   *
   * @throws OffloadException if a command before the mark failed; the queue then stays failed
   */
  boolean await(long mark, long timeoutNanos);

  /** Releases an idle or failed queue. */
  @Override
  void close();
}
