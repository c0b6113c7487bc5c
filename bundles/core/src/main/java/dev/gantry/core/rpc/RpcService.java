package dev.gantry.core.rpc;

import dev.gantry.OffloadException;
import org.jspecify.annotations.Nullable;

/**
 * The service that answers kernels' calls to the host. It starts for the first image that has any.
 */
public interface RpcService {
  /** The variable by which an image shows that it calls, and through which it finds its mailbox. */
  String CLIENT = "__llvm_rpc_client";

  /** A mailbox, which is served while a launch is under way. One failure ends its use. */
  interface Session {
    /**
     * Counts a launch, which messages call by a label, or returns false if a new session is needed.
     * It throws while the launches of a failed session are still ending.
     */
    boolean tryBegin(String label);

    /** Counts a launch as over, given its own failure if any, and returns what it fails with. */
    @Nullable OffloadException end(@Nullable OffloadException launchFailure);

    /** Releases the mailbox. No launch is under way. */
    void close();
  }

  /** Makes a mailbox and tells the image of it. */
  Session connect(RpcLink link);
}
