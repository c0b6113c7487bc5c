package dev.gantry.itests.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.gantry.handler.libc.LibcHandler;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.tck.HandlerConformance;
import dev.gantry.tck.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The kit on the C library's memory, formats and files. {@link OwnHandlersIT} starts it. */
class LibcConformance extends HandlerConformance {
  private static final int LIBC = 'c' << 24;
  private static final int WRITE = LIBC | 4;
  private static final int READ = LIBC | 6;
  private static final int OPEN = LIBC | 8;
  private static final int CLOSE = LIBC | 9;
  private static final int MALLOC = LIBC | 10;
  private static final int FREE = LIBC | 11;
  private static final int SEEK = LIBC | 17;
  private static final int REMOVE = LIBC | 27;
  private static final int ECHO = LIBC | 0x8002;
  private static final int FORMAT = 'G' << 24;

  @Override
  protected Handler newHandler() {
    return new LibcHandler();
  }

  @Override
  protected void kernel(Lane lane) {
    byte[] text = ("lane-" + lane.id()).getBytes(UTF_8);
    lane.open(ECHO);
    lane.sendBytes(text);
    assertArrayEquals(text, lane.receiveBytes());
    lane.close();

    long block = lane.exchange(MALLOC, 100)[0];
    assertNotEquals(0, block);
    lane.open(FREE);
    lane.send(block);
    lane.close();

    format(lane, text);
    useFile(lane, text);
  }

  private static void format(Lane lane, byte[] text) {
    long textOnDevice = 0x1000;
    lane.open(FORMAT);
    lane.sendBytes("%ld is %s".getBytes(UTF_8));
    assertEquals(2 * Long.BYTES, lane.receive()[0]);
    lane.sendBytes(
        MemorySegment.ofArray(new long[] {lane.id(), textOnDevice}).toArray(ValueLayout.JAVA_BYTE));
    assertEquals(textOnDevice, lane.receive()[1]);
    lane.sendBytes(text);
    assertEquals(0, lane.receive()[1]);
    assertEquals(lane.id() + " is lane-" + lane.id(), new String(lane.receiveBytes(), UTF_8));
    lane.close();
  }

  /** A stream is an address of the host's, so these calls are trusted. */
  private static void useFile(Lane lane, byte[] name) {
    lane.openTrusted(OPEN);
    lane.sendBytes(name);
    lane.send('w' | '+' << 8);
    long stream = lane.receive()[0];
    lane.close();

    lane.openTrusted(WRITE);
    lane.send(stream);
    lane.sendBytes(name);
    assertEquals(name.length, lane.receive()[0]);
    lane.close();
    succeed(lane, SEEK, stream);

    lane.openTrusted(READ);
    lane.send(100, stream);
    assertArrayEquals(name, lane.receiveBytes());
    assertEquals(name.length, lane.receive()[0]);
    lane.close();
    succeed(lane, CLOSE, stream);

    lane.openTrusted(REMOVE);
    lane.sendBytes(name);
    assertEquals(0, lane.receive()[0]);
    lane.close();
  }

  private static void succeed(Lane lane, int opcode, long stream) {
    lane.openTrusted(opcode);
    lane.send(stream);
    assertEquals(0, lane.receive()[0]);
    lane.close();
  }
}
