package dev.gantry.core.queue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcService;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps a queued launch's RPC served from its submission until its queue has got past it. */
final class QueuedRpc {
  private final RpcService.Session session;
  private final AtomicBoolean over = new AtomicBoolean();

  QueuedRpc(LoadedKernel kernel) {
    session = kernel.beginRpc();
  }

  /** Runs in the queue, which fails if an RPC has. */
  void finish() {
    if (!over.getAndSet(true)) {
      RpcLink.end(session, null);
    }
  }

  /** Ends the count, if the queue failed before it could. */
  void abandon() {
    if (!over.getAndSet(true)) {
      session.end(new OffloadException(ErrorCode.INVALID_QUEUE, "a kernel's queue has failed"));
    }
  }
}
