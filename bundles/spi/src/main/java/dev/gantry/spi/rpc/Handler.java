package dev.gantry.spi.rpc;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A service that answers kernels' calls. Its component names them with {@link RpcOpcodes}. Where
 * two name one opcode, the higher {@code service.ranking} has it, and then the older service.
 */
@ConsumerType
@FunctionalInterface
public interface Handler {
  /** The service property that {@link RpcOpcodes} sets: an {@code int[]}. */
  String OPCODES = "rpc.opcodes";

  /**
   * Mirrors each step that the kernel takes between opening and closing the call. Several threads
   * may be here at once. It may block; if it throws, the launch fails with that message.
   */
  void serve(Call call);
}
