package com.example.desk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.spi.rpc.Handler;
import dev.gantry.tck.HandlerConformance;
import dev.gantry.tck.Lane;

class DeskHandlerTest extends HandlerConformance {
  @Override
  protected Handler newHandler() {
    return new DeskHandler();
  }

  @Override
  protected void kernel(Lane lane) {
    long ticket = lane.exchange(DeskHandler.NEXT_TICKET)[0];
    assertTrue(lane.exchange(DeskHandler.NEXT_TICKET)[0] > ticket);

    String name = lane.id() % 2 == 0 ? "PATH" : "NO_SUCH_VARIABLE";
    lane.open(DeskHandler.GET_VARIABLE);
    lane.sendBytes((name + "\0").getBytes(UTF_8));
    assertEquals(System.getenv().getOrDefault(name, ""), new String(lane.receiveBytes(), UTF_8));
    lane.close();
  }
}
