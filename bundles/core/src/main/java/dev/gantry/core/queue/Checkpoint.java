package dev.gantry.core.queue;

import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.spi.Queue;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A point inside a submission, which other threads can ask about while the submitter waits for the
 * end. One submitter at a time reuses it, and each use has a ticket.
 */
public final class Checkpoint {
  /** The submitter once the point is set, and each thread that is asking the queue. */
  private final AtomicInteger users = new AtomicInteger();

  private @Nullable Queue queue;
  private long mark;
  private boolean isSet;
  private long latestTicket;
  private volatile long passedTicket;

  /** Begins a use, which has to be {@link #end}ed, and returns its ticket. */
  public long begin() {
    return ++latestTicket;
  }

  /** Puts the point after what has been submitted so far, if a use has begun. */
  public void set() {
    if (!hasPassed(latestTicket)) {
      mark = Objects.requireNonNull(queue).mark();
      isSet = true;
      users.set(1);
    }
  }

  /** Ends the use, whose work is over or will never run. Ending twice does nothing. */
  public void end() {
    if (isSet) {
      isSet = false;
      for (int attempt = 0; !users.compareAndSet(1, 0); ) {
        attempt = Backoff.pause(attempt);
      }
    }
    queue = null;
    if (!hasPassed(latestTicket)) {
      passedTicket = latestTicket;
    }
  }

  /** Tells what is known, without asking the driver. */
  public boolean hasPassed(long ticket) {
    return passedTicket >= ticket;
  }

  /** Asks the driver whether the point has been passed, without waiting. Any thread may call it. */
  public void poll() {
    // One asker at a time is enough, and cannot keep the submitter out for long.
    if (!users.compareAndSet(1, 2)) {
      return;
    }
    try {
      if (Objects.requireNonNull(queue).await(mark, 0)) {
        passedTicket = latestTicket;
      }
    } catch (OffloadException failure) {
      // The submitter gets it too, and ends the use.
    } finally {
      users.set(1);
    }
  }

  void attach(Queue submittedTo) {
    queue = submittedTo;
  }
}
