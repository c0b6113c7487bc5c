package dev.gantry.itests.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.handler.fortran.FortranHandler;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.tck.HandlerConformance;
import dev.gantry.tck.Lane;

/** The kit on a WRITE to a character variable. {@link OwnHandlersIT} starts it. */
class FortranConformance extends HandlerConformance {
  private static final int BEGIN = 'F' << 24;
  private static final int STEP = BEGIN | 1;
  private static final int END = BEGIN | 2;
  private static final int INTERNAL_FORMATTED = 5;
  private static final int ITEMS = 0;
  private static final int CHARACTER = 40;
  private static final int RECORD_BYTES = 16;

  @Override
  protected Handler newHandler() {
    return new FortranHandler();
  }

  @Override
  protected void kernel(Lane lane) {
    long variableOnDevice = 0x1000L * lane.id();
    lane.open(BEGIN);
    lane.send(INTERNAL_FORMATTED, 0, 14, variableOnDevice, RECORD_BYTES);
    lane.sendBuffer("('lane ', A)".getBytes(UTF_8));
    lane.sendBuffer("app.f90".getBytes(UTF_8));
    lane.sendBuffer(new byte[RECORD_BYTES]);
    long statement = lane.receive()[0];
    lane.close();

    byte[] item = String.valueOf(lane.id()).getBytes(UTF_8);
    lane.open(STEP);
    lane.send(statement, ITEMS, CHARACTER, item.length, 1);
    lane.sendBuffer(item);
    lane.close();

    lane.open(END);
    lane.send(statement);
    long[] answer = lane.receive();
    assertEquals(0, answer[0]);
    assertEquals(variableOnDevice, answer[1]);
    assertEquals("lane " + lane.id(), new String(lane.receiveBuffer(), UTF_8).strip());
    assertEquals(0, lane.receiveBuffer().length);
    lane.close();
  }
}
