package dev.gantry.handler.libc;

import dev.gantry.spi.rpc.Call;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Serves printf and its relatives. The kernel sends a format and learns how many bytes of arguments
 * to send. It is then asked for each string, until the last answer has the result and no address.
 */
final class PrintCalls {
  // The words of an answer. Only Gantry's client reads the last two, which spare a string its zero.
  private static final int RESULT = 0;
  private static final int STRING = 1;
  private static final int MAX_LENGTH = 2;
  private static final int INVERTED_STRING = 3;

  private final Stdio stdio;

  PrintCalls(Stdio stdio) {
    this.stdio = stdio;
    Printout.link();
  }

  void print(Call call, long[] streams) {
    List<MemorySegment> texts = receiveTexts(call);
    call.send(
        packet -> {
          MemorySegment text = texts.get(packet.lane());
          boolean written = stdio.write(streams[packet.lane()], text) == text.byteSize();
          packet.setLong(RESULT, written ? text.byteSize() : -1);
          packet.setLong(STRING, 0);
        });
  }

  void format(Call call) {
    List<MemorySegment> texts = receiveTexts(call);
    call.send(packet -> packet.setLong(STRING, 0));
    call.sendBytes(texts);
  }

  private static List<MemorySegment> receiveTexts(Call call) {
    List<Format> formats = parse(call.receiveBytes(), isPacked(call.opcode()));
    call.send(packet -> packet.setLong(RESULT, formats.get(packet.lane()).argumentBytes()));
    List<Printout> printouts = new ArrayList<>();
    for (MemorySegment arguments : call.receiveBytes()) {
      printouts.add(new Printout(formats.get(printouts.size()), arguments));
    }
    while (printouts.stream().anyMatch(printout -> printout.awaitedString() != 0)) {
      call.send(
          packet -> {
            Printout printout = printouts.get(packet.lane());
            packet.setLong(STRING, printout.awaitedString());
            packet.setLong(MAX_LENGTH, printout.awaitedLength());
            packet.setLong(INVERTED_STRING, ~printout.awaitedString());
          });
      Iterator<MemorySegment> strings = call.receiveBytes().iterator();
      printouts.forEach(printout -> printout.supply(strings.next()));
    }
    return printouts.stream().map(printout -> printout.text(call)).toList();
  }

  /** The lanes mostly have the same format. */
  private static List<Format> parse(List<MemorySegment> streams, boolean packed) {
    Map<String, Format> known = new HashMap<>();
    List<Format> formats = new ArrayList<>();
    for (MemorySegment stream : streams) {
      String text = new String(stream.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.ISO_8859_1);
      int end = text.indexOf(0);
      formats.add(
          known.computeIfAbsent(
              end < 0 ? text : text.substring(0, end), format -> new Format(format, packed)));
    }
    return formats;
  }

  private static boolean isPacked(int opcode) {
    return opcode == Opcode.FORMAT_PACKED
        || (opcode >= Opcode.PRINT_STDOUT_PACKED && opcode <= Opcode.PRINT_PACKED);
  }
}
