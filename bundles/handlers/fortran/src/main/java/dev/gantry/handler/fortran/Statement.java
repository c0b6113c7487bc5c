package dev.gantry.handler.fortran;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Call;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongConsumer;

/** One output statement, which is run on the host as flang would have compiled it there. */
final class Statement {
  /** In the order of the device library's numbers. */
  private enum Kind {
    LIST,
    FORMATTED,
    UNFORMATTED,
    FLUSH,
    INTERNAL_LIST,
    INTERNAL_FORMATTED
  }

  /** Likewise. Those with a name are a function of the runtime's. */
  private enum Action {
    ITEMS(""),
    HANDLERS(""),
    MESSAGE(""),
    UNSUPPORTED(""),
    ADVANCE("SetAdvance"),
    DECIMAL("SetDecimal"),
    DELIM("SetDelim"),
    ROUND("SetRound"),
    SIGN("SetSign"),
    POS("SetPos"),
    REC("SetRec");

    final String function;

    Action(String function) {
      this.function = function;
    }
  }

  // The words of the first packet, which each of the first three steps has.
  private static final int KIND = 0;
  private static final int UNIT = 1;
  private static final int LINE = 2;
  private static final int INTERNAL_ADDRESS = 3;
  private static final int RECORD_BYTES = 4;

  // The words of a later one, after the statement's number.
  private static final int ACTION = 1;
  private static final int FIRST = 2;
  private static final int SECOND = 3;

  private final FortranRuntime runtime;
  private final Call call;
  private final Step head;
  private final MemorySegment format;
  private final MemorySegment file;
  private final MemorySegment internalUnit;
  private final List<Step> steps;

  private long messageAddress;
  private MemorySegment message = MemorySegment.NULL;

  Statement(FortranRuntime runtime, Call call, List<byte[]> recorded) {
    this.runtime = runtime;
    this.call = call;
    List<Step> all = recorded.stream().map(Step::new).toList();
    head = all.getFirst();
    format = head.nativeData(call);
    file = all.get(1).nativeData(call);
    internalUnit = all.get(2).nativeData(call);
    steps = all.subList(3, all.size());
  }

  /** Returns IOSTAT. All is checked first, since the runtime holds the unit until the end. */
  int run() {
    List<LongConsumer> actions = steps.stream().map(this::prepare).toList();
    long cookie = begin();
    actions.forEach(action -> action.accept(cookie));
    int status = (int) runtime.io("EndIoStatement", cookie);
    message = status == 0 ? MemorySegment.NULL : message;
    return status;
  }

  long internalAddress() {
    return head.word(INTERNAL_ADDRESS);
  }

  MemorySegment internalUnit() {
    return internalUnit;
  }

  long messageAddress() {
    return messageAddress;
  }

  /** Returns IOMSG, which is empty unless the statement failed. */
  MemorySegment message() {
    return message;
  }

  private long begin() {
    long unit = head.word(UNIT);
    long source = file.address();
    long line = head.word(LINE);
    long text = format.address();
    return switch (among(Kind.values(), head.word(KIND))) {
      case LIST -> runtime.io("BeginExternalListOutput", unit, source, line);
      case UNFORMATTED -> runtime.io("BeginUnformattedOutput", unit, source, line);
      case FLUSH -> runtime.io("BeginFlush", unit, source, line);
      case FORMATTED ->
          runtime.io(
              "BeginExternalFormattedOutput", text, format.byteSize(), 0, unit, source, line);
      case INTERNAL_LIST ->
          runtime.io("BeginInternalArrayListOutput", records(), 0, 0, source, line);
      case INTERNAL_FORMATTED ->
          runtime.io(
              "BeginInternalArrayFormattedOutput",
              records(),
              text,
              format.byteSize(),
              0,
              0,
              0,
              source,
              line);
    };
  }

  private long records() {
    long recordBytes = head.word(RECORD_BYTES);
    long count = recordBytes == 0 ? 1 : internalUnit.byteSize() / recordBytes;
    return Descriptors.of(call, Descriptors.CHARACTER, recordBytes, count, internalUnit);
  }

  private LongConsumer prepare(Step step) {
    Action action = among(Action.values(), step.word(ACTION));
    long first = step.word(FIRST);
    MemorySegment data = step.nativeData(call);
    return switch (action) {
      case ITEMS -> {
        long items = Descriptors.of(call, first, step.word(SECOND), step.word(SECOND + 1), data);
        yield cookie -> runtime.io("OutputDescriptor", cookie, items);
      }
      case HANDLERS ->
          cookie ->
              runtime.io(
                  "EnableHandlers",
                  cookie,
                  first & 1,
                  first >> 1 & 1,
                  first >> 2 & 1,
                  first >> 3 & 1,
                  first >> 4 & 1);
      case MESSAGE -> {
        messageAddress = first;
        message = call.allocate(step.word(SECOND));
        yield cookie -> runtime.io("GetIoMsg", cookie, message.address(), message.byteSize());
      }
      case POS, REC -> cookie -> runtime.io(action.function, cookie, first);
      case ADVANCE, DECIMAL, DELIM, ROUND, SIGN ->
          cookie -> runtime.io(action.function, cookie, data.address(), data.byteSize());
      case UNSUPPORTED ->
          throw new OffloadException(
              ErrorCode.UNSUPPORTED,
              position() + ": a target region cannot write " + FortranRuntime.text(data));
    };
  }

  private String position() {
    return FortranRuntime.text(file) + ":" + head.word(LINE);
  }

  private static <T> T among(T[] values, long number) {
    if (number < 0 || number >= values.length) {
      throw new OffloadException(
          ErrorCode.INVALID_ENUMERATION, "an output statement has the unknown part " + number);
    }
    return values[(int) number];
  }
}
