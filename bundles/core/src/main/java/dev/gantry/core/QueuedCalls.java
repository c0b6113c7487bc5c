package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps a queued launch's calls served from its submission until its queue has got past it. */
final class QueuedCalls {
  private final CallServer.Session session;
  private final AtomicBoolean over = new AtomicBoolean();

  QueuedCalls(LoadedKernel kernel) {
    session = kernel.beginCalls();
  }

  /** Runs in the queue, which fails if a call has. */
  void finish() {
    if (!over.getAndSet(true)) {
      CallLink.end(session, null);
    }
  }

  /** Ends the count, if the queue failed before it could. */
  void abandon() {
    if (!over.getAndSet(true)) {
      session.end(new OffloadException(ErrorCode.INVALID_QUEUE, "a kernel's queue has failed"));
    }
  }
}
