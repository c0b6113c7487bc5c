package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.rpc.Handler;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Serves kernels' calls with the handlers that there are. The first image that calls starts it. */
@Component(service = RpcService.class)
public final class RpcServer implements RpcService {
  private static final String MAX_BYTES = "GANTRY_RPC_MAX_BYTES";
  private static final long DEFAULT_MAX_BYTES = 1L << 30;

  final Claims claims;
  final NativeCallbacks callbacks;
  final ProgramEnd programEnd;

  /**
   * Lets the calling thread's writes raise SIGPIPE in a native program, as the program's own do.
   */
  final @Nullable NativeFunction writeAsProgram;

  final Poller poller = new Poller(this);

  private final Settings settings;

  @Activate
  public RpcServer(BundleContext context, @Reference DeviceRegistry registry) {
    settings = registry.settings();
    claims = new Claims(registry.log());
    callbacks = new NativeCallbacks(registry.rpc().callbacks());
    programEnd = new ProgramEnd(context, registry);
    String address = context.getProperty("dev.gantry.program.write");
    writeAsProgram = address == null ? null : new NativeFunction(Long.parseLong(address));
  }

  @Override
  public Session connect(RpcLink link) {
    MailboxSession session =
        new MailboxSession(this, link, settings.size(MAX_BYTES, DEFAULT_MAX_BYTES));
    poller.add(session);
    return session;
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  public void addHandler(Handler handler, ServiceReference<Handler> reference) {
    claims.add(handler, reference);
  }

  public void updatedHandler(Handler handler, ServiceReference<Handler> reference) {
    claims.add(handler, reference);
  }

  /** It returns once the handler's calls have, so that the handler is not deactivated under one. */
  public void removeHandler(Handler handler, ServiceReference<Handler> reference) {
    claims.remove(reference);
    poller.awaitCallsOf(handler);
  }

  @Deactivate
  void stop() {
    poller.stop(new OffloadException(ErrorCode.UNINITIALIZED, "the rpc bundle was stopped"));
  }

  static OffloadException beyondLimit(long sizeBytes, long limitBytes) {
    return new OffloadException(
        ErrorCode.INVALID_SIZE,
        "a length of "
            + Long.toUnsignedString(sizeBytes)
            + " bytes is corrupt, or takes the call beyond the "
            + limitBytes
            + " that "
            + MAX_BYTES
            + " allows");
  }
}
