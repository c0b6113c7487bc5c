package dev.gantry.handler.fortran;

import dev.gantry.spi.rpc.Call;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A part of a statement, as {@link OpenStatements} keeps it. */
final class Step {
  private final MemorySegment bytes;

  Step(byte[] bytes) {
    this.bytes = MemorySegment.ofArray(bytes);
  }

  long word(int index) {
    return bytes.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, index);
  }

  MemorySegment data() {
    return bytes.asSlice(OpenStatements.PACKET_BYTES);
  }

  /** Returns a copy of the data that C can read. */
  MemorySegment nativeData(Call call) {
    return call.allocate(data().byteSize()).copyFrom(data());
  }
}
