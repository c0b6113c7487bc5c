package dev.gantry.handler.fortran;

import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.Packet;
import dev.gantry.spi.rpc.RpcOpcodes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;

/**
 * Fortran's output and STOP for kernels. A statement arrives in steps, and at its end is run whole
 * by the program's own Fortran runtime. launcher/device/src/rpc/fortran.c is the other side.
 */
@Component
@RpcOpcodes({FortranHandler.BEGIN, FortranHandler.STEP, FortranHandler.END, FortranHandler.STOP})
public final class FortranHandler implements Handler {
  static final int BEGIN = 'F' << 24;
  static final int STEP = BEGIN | 1;
  static final int END = BEGIN | 2;
  static final int STOP = BEGIN | 3;

  private volatile @Nullable FortranRuntime runtime;

  @Override
  public void serve(Call call) {
    switch (call.opcode()) {
      case BEGIN -> begin(call);
      case STEP -> step(call);
      case END -> end(call);
      default -> stop(call);
    }
  }

  /** Its last steps are the format, the source file and what an internal unit holds. */
  private static void begin(Call call) {
    OpenStatements open = new OpenStatements(call.state());
    List<Packet> packets = call.receive();
    long[] numbers = new long[call.lanes()];
    packets.forEach(packet -> numbers[packet.lane()] = open.begin());
    for (int part = 0; part < 3; part++) {
      List<MemorySegment> texts = call.receiveBuffers();
      packets.forEach(packet -> open.add(numbers[packet.lane()], packet, texts.get(packet.lane())));
    }
    call.send(packet -> packet.setLong(0, numbers[packet.lane()]));
  }

  private static void step(Call call) {
    OpenStatements open = new OpenStatements(call.state());
    List<Packet> packets = call.receive();
    List<MemorySegment> data = call.receiveBuffers();
    packets.forEach(packet -> open.add(packet.getLong(0), packet, data.get(packet.lane())));
  }

  /** The answer is IOSTAT and two device addresses, and then what belongs at each. */
  private void end(Call call) {
    OpenStatements open = new OpenStatements(call.state());
    List<Statement> statements = new ArrayList<>();
    call.reply(
        packet -> {
          List<byte[]> steps = open.end(packet.getLong(0));
          Statement statement = new Statement(runtime(), call, steps);
          statements.add(statement);
          packet.setLong(0, statement.run());
          packet.setLong(1, statement.internalAddress());
          packet.setLong(2, statement.messageAddress());
        });
    call.sendBuffers(statements.stream().map(Statement::internalUnit).toList());
    call.sendBuffers(statements.stream().map(Statement::message).toList());
  }

  private void stop(Call call) {
    Packet packet = call.receive().getFirst();
    MemorySegment text = call.receiveBuffers().getFirst();
    int code = packet.getInt(0);
    boolean isError = packet.getLong(1) != 0;
    boolean hasText = packet.getLong(3) != 0;
    call.prepareToEndProgram(
        "the kernel reached "
            + (isError ? "ERROR STOP " : "STOP ")
            + (hasText ? FortranRuntime.text(text) : code));
    runtime().stop(hasText ? text : null, code, isError, packet.getLong(2) != 0);
  }

  private FortranRuntime runtime() {
    FortranRuntime found = runtime;
    if (found == null) {
      runtime = found = new FortranRuntime();
    }
    return found;
  }
}
