package dev.gantry.lending.server;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;

/**
 * The record that the serving program shares. launcher/native/src/omptarget/protocol.h declares it.
 */
public final class ServingProcess {
  private static final int OUTPUT_BYTES = 0;
  private static final int KERNEL_NAME = 8;
  private static final int TAKE_OUTPUT = 16;
  private static final int PIECE_BYTES = 64 * 1024;

  private final long record;
  private final NativeFunction takeOutput;
  private final Message piece = new Message().reserve(PIECE_BYTES);

  public ServingProcess(long record) {
    this.record = record;
    takeOutput = new NativeFunction(NativeMemory.getLong(record + TAKE_OUTPUT));
  }

  /** Returns one for a process whose kernels write to its own output, and that reports no fault. */
  static ServingProcess unrecorded() {
    return new ServingProcess(
        Arena.global().allocate(TAKE_OUTPUT + Long.BYTES, Long.BYTES).address());
  }

  /** Takes the C string by which the report of a fault names the kernel. */
  void noteKernel(long name) {
    NativeMemory.putLong(record + KERNEL_NAME, name);
  }

  /** Sends what kernels have written to stdout, or only its whole lines. Hold the wire's lock. */
  void sendOutput(Wire wire, int rank, boolean all) {
    for (long left = NativeMemory.getLong(record + OUTPUT_BYTES); left > 0; ) {
      long taken = takeOutput.call(piece.address(), PIECE_BYTES, all ? 1 : 0);
      if (taken == 0) {
        return;
      }
      wire.begin(Protocol.OUTPUT, 0).putBytes(piece.address(), taken);
      wire.send(rank);
      left -= taken;
    }
  }
}
