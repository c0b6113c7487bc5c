package dev.gantry.lending.wire;

import java.time.Duration;

/**
 * Moves bytes between ranks. Two messages with the same ranks and tag keep their order. One thread
 * calls at a time.
 */
public interface Network {
  /** As a source: whichever rank sends. */
  int ANY_RANK = -1;

  int rank();

  int size();

  /** Starts to send, and returns a request. */
  long send(long address, int sizeBytes, int rank, int tag);

  /** Starts to receive at most so many bytes, and returns a request. */
  long receive(long address, int sizeBytes, int rank, int tag);

  /** Tells whether a request is complete, after which it must not be asked about again. */
  boolean isComplete(long request);

  /** Returns whether {@link #sleep} may follow: it can wake a thread, and no message has come. */
  default boolean prepareToSleep() {
    return false;
  }

  /** Returns at the latest when a message has come since then. Others may call meanwhile. */
  default void sleep() {
    throw new IllegalStateException("it cannot wake a thread");
  }

  /** Ends a request to receive. */
  void cancel(long request);

  /** Ends all use of it. It may wait for the other ranks, up to a limit. */
  void close(Duration limit);
}
