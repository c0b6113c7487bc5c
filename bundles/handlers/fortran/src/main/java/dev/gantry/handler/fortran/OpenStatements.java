package dev.gantry.handler.fortran;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Packet;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The statements that an image has begun, by number. They are kept in the JDK's types, so a new
 * version of the handler can end them. A step is its packet followed by its data.
 */
final class OpenStatements {
  static final int PACKET_BYTES = 64;

  private static final String STATEMENTS = "dev.gantry.handler.fortran.statements";
  private static final String LAST_NUMBER = "dev.gantry.handler.fortran.number";

  private final Map<Long, List<byte[]>> statements;
  private final AtomicLong lastNumber;

  @SuppressWarnings("unchecked")
  OpenStatements(ConcurrentMap<String, Object> state) {
    statements =
        (Map<Long, List<byte[]>>)
            state.computeIfAbsent(STATEMENTS, _ -> new ConcurrentHashMap<Long, List<byte[]>>());
    lastNumber = (AtomicLong) state.computeIfAbsent(LAST_NUMBER, _ -> new AtomicLong());
  }

  long begin() {
    long number = lastNumber.incrementAndGet();
    statements.put(number, Collections.synchronizedList(new ArrayList<>()));
    return number;
  }

  void add(long number, Packet packet, MemorySegment data) {
    byte[] step = new byte[Math.toIntExact(PACKET_BYTES + data.byteSize())];
    MemorySegment.ofArray(step).copyFrom(packet.bytes()).asSlice(PACKET_BYTES).copyFrom(data);
    known(statements.get(number), number).add(step);
  }

  List<byte[]> end(long number) {
    return known(statements.remove(number), number);
  }

  private static List<byte[]> known(@Nullable List<byte[]> steps, long number) {
    if (steps == null) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "no output statement with the number " + number + " is open");
    }
    return steps;
  }
}
