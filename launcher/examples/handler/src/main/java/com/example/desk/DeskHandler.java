package com.example.desk;

import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.RpcOpcodes;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import org.osgi.service.component.annotations.Component;

/** Hands kernels numbered tickets, and reads the host's environment for them. */
@Component
@RpcOpcodes({DeskHandler.NEXT_TICKET, DeskHandler.GET_VARIABLE})
public final class DeskHandler implements Handler {
  static final int NEXT_TICKET = 'x' << 24;
  static final int GET_VARIABLE = 'x' << 24 | 1;

  @Override
  public void serve(Call call) {
    if (call.opcode() == NEXT_TICKET) {
      // The count is kept with the image, so it goes on when this bundle is updated.
      AtomicLong tickets =
          (AtomicLong) call.state().computeIfAbsent("com.example.desk", _ -> new AtomicLong());
      call.reply(packet -> packet.setLong(0, tickets.getAndIncrement()));
    } else {
      call.sendBytes(call.receiveBytes().stream().map(DeskHandler::valueOf).toList());
    }
  }

  private static MemorySegment valueOf(MemorySegment name) {
    String value = System.getenv().getOrDefault(name.getString(0), "");
    return MemorySegment.ofArray(value.getBytes(StandardCharsets.UTF_8));
  }
}
