package dev.gantry.handler.libc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import dev.gantry.spi.rpc.Call;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** The program's streams, as kernels name them: by address, or by a tag in the lowest two bits. */
final class Stdio {
  static final int STDOUT = 2;
  static final int STDERR = 3;

  private static final int TAG_BITS = 3;

  private final NativeFunction fwrite = NativeFunction.libc("fwrite");

  /** The addresses of the variables, by tag less one. A program may assign to them. */
  private final long[] standard = new long[TAG_BITS];

  Stdio() {
    ProgramLibrary libc = ProgramLibrary.defining("stdout").orElseThrow();
    List<String> names = List.of("stdin", "stdout", "stderr");
    Arrays.setAll(standard, index -> libc.address(names.get(index)));
  }

  /** Returns the {@code FILE} that a kernel means. */
  long stream(Call call, long word) {
    if (word == 0) {
      throw new OffloadException(ErrorCode.INVALID_NULL_POINTER, "the stream is null");
    }
    int tag = (int) word & TAG_BITS;
    if (tag != 0) {
      return NativeMemory.getLong(standard[tag - 1]);
    }
    OwnStreams.require(call, word);
    return word;
  }

  long[] sameForAll(Call call, int tag) {
    long[] streams = new long[call.lanes()];
    Arrays.fill(streams, stream(call, tag));
    return streams;
  }

  long[] receiveStreams(Call call) {
    return call.receive().stream().mapToLong(packet -> stream(call, packet.getLong(0))).toArray();
  }

  /** Returns how many bytes were written. No other thread's come between them. */
  long write(long stream, MemorySegment bytes) {
    return fwrite.call(bytes.address(), 1, bytes.byteSize(), stream, 0, 0);
  }
}
