package dev.gantry.handler.libc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.Packet;
import dev.gantry.spi.rpc.RpcOpcodes;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** The C library for kernels. It uses the program's own streams, so output keeps its order. */
@Component
@RpcOpcodes({
  Opcode.NOTHING,
  Opcode.EXIT,
  Opcode.WRITE_STDOUT,
  Opcode.WRITE_STDERR,
  Opcode.WRITE,
  Opcode.WRITE_LINE,
  Opcode.READ,
  Opcode.READ_LINE,
  Opcode.OPEN,
  Opcode.CLOSE,
  Opcode.MALLOC,
  Opcode.FREE,
  Opcode.HOST_CALL,
  Opcode.ABORT,
  Opcode.IS_AT_END,
  Opcode.HAS_ERROR,
  Opcode.CLEAR_ERROR,
  Opcode.SEEK,
  Opcode.TELL,
  Opcode.FLUSH,
  Opcode.PUSH_BACK,
  Opcode.PRINT_STDOUT,
  Opcode.PRINT_STDERR,
  Opcode.PRINT,
  Opcode.PRINT_STDOUT_PACKED,
  Opcode.PRINT_STDERR_PACKED,
  Opcode.PRINT_PACKED,
  Opcode.REMOVE,
  Opcode.RENAME,
  Opcode.SYSTEM,
  Opcode.INCREMENT,
  Opcode.ECHO,
  Opcode.OFFLOAD_HOST_CALL,
  Opcode.FORMAT,
  Opcode.FORMAT_PACKED
})
public final class LibcHandler implements Handler {
  // All is looked up now: during a call, the kernel's caller may hold the dynamic loader's lock.
  private final NativeFunction exit = NativeFunction.libc("exit");
  private final NativeFunction abort = NativeFunction.libc("abort");
  private final NativeFunction system = NativeFunction.libc("system");
  private final Stdio stdio = new Stdio();
  private final FileCalls files = new FileCalls(stdio);
  private final PrintCalls prints = new PrintCalls(stdio);

  @Override
  public void serve(Call call) {
    switch (call.opcode()) {
      case Opcode.NOTHING -> call.receive();
      case Opcode.INCREMENT -> call.reply(packet -> packet.setLong(0, packet.getLong(0) + 1));
      case Opcode.ECHO -> call.sendBytes(call.receiveBytes());
      case Opcode.EXIT -> {
        int status = receiveLastWords(call).getInt(0);
        call.prepareToEndProgram("the kernel called exit(" + status + ")");
        exit.call(status);
      }
      case Opcode.ABORT -> {
        receiveLastWords(call);
        call.prepareToEndProgram("the kernel called abort, or failed an assertion");
        abort.call(0);
      }
      case Opcode.MALLOC ->
          call.reply(packet -> packet.setLong(0, call.allocateOnDevice(packet.getLong(0))));
      case Opcode.FREE ->
          call.receive().stream()
              .mapToLong(packet -> packet.getLong(0))
              .filter(address -> address != 0)
              .forEach(call::freeOnDevice);
      case Opcode.HOST_CALL, Opcode.OFFLOAD_HOST_CALL -> callHostFunction(call);
      case Opcode.SYSTEM -> FileCalls.answerEachString(call, system);
      case Opcode.PRINT_STDOUT, Opcode.PRINT_STDOUT_PACKED ->
          prints.print(call, stdio.sameForAll(call, Stdio.STDOUT));
      case Opcode.PRINT_STDERR, Opcode.PRINT_STDERR_PACKED ->
          prints.print(call, stdio.sameForAll(call, Stdio.STDERR));
      case Opcode.PRINT, Opcode.PRINT_PACKED ->
          OwnStreams.serving(call, () -> prints.print(call, stdio.receiveStreams(call)));
      case Opcode.FORMAT, Opcode.FORMAT_PACKED -> prints.format(call);
      default -> OwnStreams.serving(call, () -> files.serve(call));
    }
  }

  /** The kernel first makes sure that somebody is listening. */
  private static Packet receiveLastWords(Call call) {
    call.reply(_ -> {});
    return call.receive().getFirst();
  }

  private static void callHostFunction(Call call) {
    if (OwnStreams.isIsolated(call)) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "an isolated kernel cannot call a host function by its address");
    }
    List<MemorySegment> arguments = call.receiveBytes();
    call.reply(
        packet -> {
          if (packet.getLong(0) == 0) {
            throw new OffloadException(ErrorCode.INVALID_NULL_POINTER, "the host function is null");
          }
          packet.setLong(
              0,
              new NativeFunction(packet.getLong(0)).call(arguments.get(packet.lane()).address()));
        });
  }
}
