package dev.gantry.itests.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.handler.mpi.MpiHandler;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.tck.HandlerConformance;
import dev.gantry.tck.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;

/** The kit on a job of one rank, which sends to itself. {@link OwnHandlersIT} starts it. */
class MpiConformance extends HandlerConformance {
  private static final int SIZE = 'M' << 24 | 1;
  private static final int SEND_RECEIVE = 'M' << 24 | 4;
  private static final int ALL_REDUCE = 'M' << 24 | 7;

  // What gantry/mpi.h has.
  private static final int WORLD = -1;
  private static final int BYTE = 1;
  private static final int INT = 3;
  private static final int MAX = 1;

  // What MPICH's mpi.h has.
  private static final int THREAD_SERIALIZED = 2;
  private static final int MPICH_WORLD = 0x44000000;
  private static final int ERRORS_RETURN = 0x54000001;

  @BeforeAll
  static void startMpi() {
    VendorLibrary mpi = new VendorLibrary("libmpich.so.12", "MPICH");
    assertEquals(
        0,
        (int)
            mpi.function("MPI_Init_thread")
                .call(0, 0, THREAD_SERIALIZED, OutWords.cleared(0), 0, 0));
    assertEquals(0, (int) mpi.function("MPI_Comm_set_errhandler").call(MPICH_WORLD, ERRORS_RETURN));
  }

  @Override
  protected Handler newHandler() {
    return new MpiHandler();
  }

  @Override
  protected void kernel(Lane lane) {
    byte[] text = ("lane " + lane.id()).getBytes(UTF_8);
    int size = text.length;
    lane.open(SEND_RECEIVE);
    assertArrayEquals(text, call(lane, text, WORLD, 0, size, BYTE, 0, 7, size, BYTE, 0, 7));
    lane.open(ALL_REDUCE);
    byte[] number = MemorySegment.ofArray(new int[] {lane.id()}).toArray(ValueLayout.JAVA_BYTE);
    assertArrayEquals(number, call(lane, number, WORLD, MAX, 1, INT));
    lane.open(SIZE);
    assertEquals(0, call(lane, new byte[0], WORLD).length);
  }

  /** Takes the steps of an open call, and requires it to succeed. */
  private static byte[] call(Lane lane, byte[] data, int... fields) {
    lane.send(
        MemorySegment.ofArray(Arrays.copyOf(fields, 10)).toArray(ValueLayout.JAVA_LONG_UNALIGNED));
    lane.sendBuffer(data);
    assertEquals(0, (int) lane.receive()[0]);
    byte[] answer = lane.receiveBuffer();
    lane.close();
    return answer;
  }
}
