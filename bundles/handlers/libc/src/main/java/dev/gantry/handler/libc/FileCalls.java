package dev.gantry.handler.libc;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Packet;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;

/** Serves the calls on streams and files. */
final class FileCalls {
  private final NativeFunction fopen = NativeFunction.libc("fopen");
  private final NativeFunction fclose = NativeFunction.libc("fclose");
  private final NativeFunction fread = NativeFunction.libc("fread");
  private final NativeFunction fgets = NativeFunction.libc("fgets");
  private final NativeFunction feof = NativeFunction.libc("feof");
  private final NativeFunction ferror = NativeFunction.libc("ferror");
  private final NativeFunction clearerr = NativeFunction.libc("clearerr");
  private final NativeFunction fseek = NativeFunction.libc("fseek");
  private final NativeFunction ftell = NativeFunction.libc("ftell");
  private final NativeFunction fflush = NativeFunction.libc("fflush");
  private final NativeFunction ungetc = NativeFunction.libc("ungetc");
  private final NativeFunction remove = NativeFunction.libc("remove");
  private final NativeFunction rename = NativeFunction.libc("rename");
  private final NativeFunction strlen = NativeFunction.libc("strlen");
  private final Stdio stdio;

  FileCalls(Stdio stdio) {
    this.stdio = stdio;
  }

  /** Calls a function with a string from each lane, and sends the {@code int} that it gives. */
  static void answerEachString(Call call, NativeFunction function) {
    List<MemorySegment> strings = call.receiveBytes();
    sendStatus(call, lane -> function.call(strings.get(lane).address()));
  }

  void serve(Call call) {
    switch (call.opcode()) {
      case Opcode.WRITE_STDOUT, Opcode.WRITE_LINE ->
          write(call, stdio.sameForAll(call, Stdio.STDOUT));
      case Opcode.WRITE_STDERR -> write(call, stdio.sameForAll(call, Stdio.STDERR));
      case Opcode.WRITE -> write(call, stdio.receiveStreams(call));
      case Opcode.READ -> read(call);
      case Opcode.READ_LINE -> readLine(call);
      case Opcode.OPEN -> open(call);
      case Opcode.CLOSE -> answer(call, packet -> close(call, streamIn(call, packet, 0)));
      case Opcode.IS_AT_END -> answerWithStream(call, feof);
      case Opcode.HAS_ERROR -> answerWithStream(call, ferror);
      case Opcode.CLEAR_ERROR -> answerWithStream(call, clearerr);
      case Opcode.SEEK -> answerWithStream(call, fseek);
      case Opcode.TELL -> answer(call, packet -> ftell.call(streamIn(call, packet, 0)));
      case Opcode.FLUSH ->
          answer(
              call,
              packet -> (int) fflush.call(packet.getLong(0) == 0 ? 0 : streamIn(call, packet, 0)));
      case Opcode.PUSH_BACK ->
          answer(call, packet -> (int) ungetc.call(packet.getInt(0), streamIn(call, packet, 1)));
      case Opcode.REMOVE -> answerEachString(call, remove);
      case Opcode.RENAME -> rename(call);
      default -> throw new IllegalArgumentException("it is not one of the C library's");
    }
  }

  private static void answer(Call call, ToLongFunction<Packet> function) {
    call.reply(packet -> packet.setLong(0, function.applyAsLong(packet)));
  }

  private void answerWithStream(Call call, NativeFunction function) {
    answer(
        call,
        packet ->
            (int) function.call(streamIn(call, packet, 0), packet.getLong(1), packet.getLong(2)));
  }

  private long streamIn(Call call, Packet packet, int word) {
    return stdio.stream(call, packet.getLong(word));
  }

  private void write(Call call, long[] streams) {
    List<MemorySegment> data = call.receiveBytes();
    call.send(
        packet -> {
          MemorySegment bytes = data.get(packet.lane());
          if (call.opcode() == Opcode.WRITE_LINE) {
            bytes = call.allocate(bytes.byteSize() + 1).fill((byte) '\n').copyFrom(bytes);
          }
          packet.setLong(0, stdio.write(streams[packet.lane()], bytes));
        });
  }

  private void read(Call call) {
    List<MemorySegment> data = new ArrayList<>();
    for (Packet packet : call.receive()) {
      MemorySegment room = call.allocate(packet.getLong(0));
      data.add(
          room.asSlice(
              0, fread.call(room.address(), 1, room.byteSize(), streamIn(call, packet, 1), 0, 0)));
    }
    call.sendBytes(data);
    call.send(packet -> packet.setLong(0, data.get(packet.lane()).byteSize()));
  }

  /** A line goes with its zero; nothing at all means that there is none. */
  private void readLine(Call call) {
    List<MemorySegment> lines = new ArrayList<>();
    for (Packet packet : call.receive()) {
      MemorySegment room = call.allocate(packet.getInt(0));
      long line = fgets.call(room.address(), room.byteSize(), streamIn(call, packet, 1));
      lines.add(room.asSlice(0, line == 0 ? 0 : strlen.call(line) + 1));
    }
    call.sendBytes(lines);
  }

  private void open(Call call) {
    List<MemorySegment> paths = call.receiveBytes();
    answer(
        call,
        packet -> {
          MemorySegment mode = call.allocate(packet.bytes().byteSize()).copyFrom(packet.bytes());
          return OwnStreams.opened(
              call, fopen.call(paths.get(packet.lane()).address(), mode.address()));
        });
  }

  private int close(Call call, long stream) {
    OwnStreams.closing(call, stream);
    return (int) fclose.call(stream);
  }

  private void rename(Call call) {
    List<MemorySegment> from = call.receiveBytes();
    List<MemorySegment> to = call.receiveBytes();
    sendStatus(call, lane -> rename.call(from.get(lane).address(), to.get(lane).address()));
  }

  /** The functions return an {@code int}, above which their result is undefined. */
  private static void sendStatus(Call call, IntToLongFunction resultOfLane) {
    call.send(
        packet -> {
          int status = (int) resultOfLane.applyAsLong(packet.lane());
          packet.setLong(0, status);
        });
  }
}
