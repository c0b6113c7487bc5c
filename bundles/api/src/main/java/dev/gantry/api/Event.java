package dev.gantry.api;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/** A point in a queue. Its methods throw what made the queue fail before it. */
@ProviderType
public interface Event extends AutoCloseable {
  /** Tells whether the queue has got there. */
  boolean isDone();

  /** Waits until it is done. An interrupt does not end the wait. */
  void await();

  /** Waits at most so long, and returns whether it is done. */
  boolean await(Duration limit);

  /**
   * Waits for both events, and returns the time from an earlier one of the same device to this one.
   */
  Duration elapsedSince(Event start);

  /** Returns a future that completes with it. Dependent actions never hold up the queue. */
  CompletableFuture<Void> completion();

  /** Ends its use. An event holds nothing of the device's, so this is optional. */
  @Override
  void close();
}
