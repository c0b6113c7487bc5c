package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Handler;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One thread's way from a port with a new call to whoever serves it. */
final class Dispatcher {
  private final RpcServer server;
  private final Port port = new Port();
  private final PortCall call;
  private final AtomicReference<@Nullable Handler> inside = new AtomicReference<>();

  Dispatcher(RpcServer server) {
    this.server = server;
    call = new PortCall(port, server.programEnd);
  }

  boolean isInside(Handler handler) {
    return handler.equals(inside.get());
  }

  /** Serves a port that was taken, and releases it. It never throws. */
  void serve(MailboxSession session, int index) {
    try {
      port.open(session, index);
      if (server.writeAsProgram != null) {
        server.writeAsProgram.call(0);
      }
      if (!server.callbacks.serve(port)) {
        serveByHandler();
      }
      port.close();
    } catch (Throwable thrown) {
      if (!session.hasFailed()) {
        session.fail(OffloadException.from(thrown));
      }
    } finally {
      session.release(index);
    }
  }

  private void serveByHandler() {
    Claims.Claim claim = enterHandler(port.opcode());
    try {
      call.begin();
      claim.handler().serve(call);
    } catch (Throwable thrown) {
      boolean ours = thrown instanceof OffloadException;
      throw new OffloadException(
          ours ? ((OffloadException) thrown).code() : ErrorCode.UNKNOWN,
          "the handler "
              + claim.name()
              + " failed on "
              + Opcodes.describe(port.opcode())
              + ": "
              + (ours ? thrown.getMessage() : thrown),
          thrown);
    } finally {
      call.end();
      inside.setRelease(null);
    }
  }

  /** Whoever removes a handler sees it here, or this sees that it has gone. */
  @SuppressWarnings("ReferenceEquality")
  private Claims.Claim enterHandler(int opcode) {
    for (; ; ) {
      Claims.Table table = server.claims.table();
      Claims.Claim claim = table.of(opcode);
      inside.set(claim == null ? null : claim.handler());
      if (claim == null) {
        server.claims.await(opcode);
      } else if (server.claims.table() == table) {
        return claim;
      }
    }
  }
}
