package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/**
 * Offers a call to the C functions that the program has registered. They take LLVM's own object for
 * a port, and work it with the inline code of LLVM's headers.
 */
final class NativeCallbacks {
  private static final int DONE = 0;
  private static final int NOT_MINE = 0x1001;

  // The port's fields, after the address of the server's record.
  private static final int LANE_MASK = 8;
  private static final int LANE_COUNT = 16;
  private static final int INDEX = 20;
  private static final int FLAG = 24;
  private static final int RECEIVED_LAST = 28;
  private static final int OWNED = 29;
  private static final int PORT_BYTES = 32;

  private final List<RpcRegistry.Callback> callbacks;

  NativeCallbacks(List<RpcRegistry.Callback> callbacks) {
    this.callbacks = callbacks;
  }

  /** Returns whether one of them has served the call. */
  boolean serve(Port port) {
    return !callbacks.isEmpty() && offerToEach(port);
  }

  private boolean offerToEach(Port port) {
    for (RpcRegistry.Callback callback : callbacks) {
      String driver = callback.driverName();
      if (driver == null || driver.equals(port.session.link.device().driverName())) {
        int status = call(callback, port);
        if (status == DONE) {
          return true;
        }
        if (status != NOT_MINE) {
          throw new OffloadException(
              ErrorCode.UNKNOWN,
              "the callback at "
                  + Log.hex(callback.address())
                  + " failed on "
                  + Opcodes.describe(port.opcode())
                  + " with status "
                  + Log.hex(Integer.toUnsignedLong(status)));
        }
      }
    }
    return false;
  }

  private static int call(RpcRegistry.Callback callback, Port port) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment object = arena.allocate(PORT_BYTES, Long.BYTES);
      object.set(ValueLayout.JAVA_LONG, 0, port.mailbox.serverRecord.address());
      object.set(ValueLayout.JAVA_LONG, LANE_MASK, 1); // The host's own lanes.
      object.set(ValueLayout.JAVA_INT, LANE_COUNT, port.mailbox.lanes);
      object.set(ValueLayout.JAVA_INT, INDEX, port.index);
      object.set(ValueLayout.JAVA_INT, FLAG, port.flag);
      object.set(ValueLayout.JAVA_BOOLEAN, RECEIVED_LAST, port.receivedLast);
      object.set(ValueLayout.JAVA_BOOLEAN, OWNED, port.owned);
      port.requireSound();
      int status =
          (int) new NativeFunction(callback.address()).call(object.address(), port.mailbox.lanes);
      port.flag = object.get(ValueLayout.JAVA_INT, FLAG);
      port.receivedLast = object.get(ValueLayout.JAVA_BOOLEAN, RECEIVED_LAST);
      port.owned = object.get(ValueLayout.JAVA_BOOLEAN, OWNED);
      return status;
    }
  }
}
