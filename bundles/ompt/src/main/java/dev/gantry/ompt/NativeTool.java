package dev.gantry.ompt;

import dev.gantry.core.events.ProgramStart;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writes each event as the bridge's {@code struct tool_event}, and delivers it. */
final class NativeTool implements Tool {
  // enum event_type
  private static final int INITIALIZE = 0;
  private static final int FINALIZE = 1;
  private static final int LOAD = 2;
  private static final int UNLOAD = 3;
  private static final int TARGET = 4;
  private static final int DATA = 5;
  private static final int SUBMIT = 6;

  // OMPT's values.
  private static final int BEGIN = 1;
  private static final int END = 2;
  private static final int NOWAIT = 8;

  private static final int EVENT_WORDS = 16;

  /** A thread's event, which is written from its start each time. */
  private final class Words {
    private final MemorySegment memory =
        Arena.ofAuto().allocate((long) EVENT_WORDS * Long.BYTES, Long.BYTES);
    private long next;

    Words start(int type, ToolDevice device) {
      next = memory.address();
      return add(type).add(numbers.of(device)).add(numbers.host());
    }

    Words add(long word) {
      NativeMemory.putLong(next, word);
      next += Long.BYTES;
      return this;
    }
  }

  private final Bridge bridge;
  private final DeviceNumbers numbers;
  private final boolean packed;
  private final ThreadLocal<Words> words = ThreadLocal.withInitial(Words::new);

  /** Tools keep the pointers that they are given. */
  private final Map<String, Long> cStrings = new ConcurrentHashMap<>();

  /**
   * Serves the tool that a bridge is connected to.
   *
   * @param packed whether it is from a bundle, and so not libomp's to finalize
   */
  NativeTool(Bridge bridge, ProgramStart program, boolean packed) {
    this.bridge = bridge;
    this.packed = packed;
    numbers = new DeviceNumbers(program);
  }

  /** libomp's tool sees what it would under LLVM. */
  @Override
  public boolean watchesAllWork() {
    return packed;
  }

  @Override
  public void finish(Ending ending) {
    if (packed) {
      bridge.finalizeTool();
    }
  }

  @Override
  public void deviceInitialize(ToolDevice device) {
    if (!numbers.add(device)) {
      return;
    }
    send(
        words
            .get()
            .start(INITIALIZE, device)
            .add(cString(device.info().target()))
            .add(device.info().computeUnits()));
  }

  @Override
  public void deviceFinalize(ToolDevice device) {
    send(words.get().start(FINALIZE, device));
  }

  @Override
  public void deviceLoad(Image image) {
    MemorySegment code = image.code().bytes();
    send(
        words
            .get()
            .start(LOAD, image.device())
            .add(image.id())
            .add(cString(image.path()))
            .add(code.address())
            .add(code.byteSize()));
  }

  @Override
  public void deviceUnload(Image image) {
    send(words.get().start(UNLOAD, image.device()).add(image.id()));
  }

  @Override
  public void targetBegin(Target target) {
    target(BEGIN, target);
  }

  @Override
  public void targetEnd(Target target) {
    target(END, target);
  }

  @Override
  public void dataOperationBegin(DataOperation operation) {
    data(BEGIN, operation);
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    data(END, operation);
  }

  @Override
  public void submitBegin(Submit submit) {
    submit(BEGIN, submit);
  }

  @Override
  public void submitEnd(Submit submit) {
    submit(END, submit);
  }

  private void target(int endpoint, Target target) {
    int kind =
        switch (target.kind()) {
          case REGION -> 1;
          case ENTER_DATA -> 2;
          case EXIT_DATA -> 3;
          case UPDATE -> 4;
        };
    send(scope(TARGET, endpoint, target.isNowait() ? kind + NOWAIT : kind, target, true));
  }

  private void data(int endpoint, DataOperation operation) {
    int kind =
        switch (operation.kind()) {
          case ALLOCATE -> 1;
          case TO_DEVICE, ATTACH -> 2;
          case FROM_DEVICE, TO_PEER -> 3;
          case DELETE -> 4;
          case ASSOCIATE -> 5;
          case DISASSOCIATE -> 6;
          case FILL -> 8; // OpenMP 6.0's ompt_target_data_memset
        };
    send(
        scope(DATA, endpoint, kind, operation, operation.target().isPresent())
            .add(operation.hostAddress())
            .add(operation.deviceAddress())
            .add(operation.sizeBytes())
            .add(operation.peer().isPresent() ? numbers.of(operation.peer().get()) : -1)
            .add(operation.peerAddress()));
  }

  private void submit(int endpoint, Submit submit) {
    send(
        scope(SUBMIT, endpoint, 0, submit, submit.target().isPresent())
            .add(submit.requestedTeams())
            .add(submit.grantedTeams()));
  }

  private Words scope(int type, int endpoint, int kind, Scope scope, boolean inConstruct) {
    return words
        .get()
        .start(type, scope.device())
        .add(endpoint)
        .add(kind)
        .add(scope.id())
        .add(inConstruct ? 1 : 0)
        .add(scope.queue())
        .add(scope.startNanos())
        .add(scope.endNanos())
        .add(scope.returnAddress());
  }

  private void send(Words event) {
    bridge.deliver(event.memory.address());
  }

  private long cString(String text) {
    return cStrings.computeIfAbsent(text, key -> Arena.global().allocateFrom(key).address());
  }
}
