package dev.gantry.driver.levelzero;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.StreamDevice;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An open GPU. */
final class ZeDevice extends StreamDevice<ZeStream> implements Interop {
  // OpenMP's numbers for the interface and its vendor.
  private static final int RUNTIME = 6;
  private static final int VENDOR = 8;

  final ZeContext context;
  final ZeMemory memory;
  final ZeEvents events;
  final Adapter.Engines computeEngines;
  final Adapter.@Nullable Engines copyEngines;
  private final AtomicInteger streams = new AtomicInteger();

  ZeDevice(Adapter adapter, DeviceInfo info) {
    super("gantry-levelzero-" + info.index());
    int compute = ZeAbi.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    computeEngines =
        adapter
            .engines(compute, 0)
            .orElseThrow(
                () ->
                    new OffloadException(
                        ErrorCode.UNSUPPORTED, info.uid() + " has no engine that runs kernels"));
    copyEngines =
        adapter.engines(ZeAbi.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY, compute).orElse(null);
    context = new ZeContext(adapter, info);
    memory = new ZeMemory(context);
    events = new ZeEvents(context, memory);
  }

  /** Numbers the streams, so that they spread over the engines of a kind. */
  int nextStreamNumber() {
    return streams.getAndIncrement();
  }

  /** Creates an immediate command list. */
  long createList(Adapter.Engines engines, int streamNumber) {
    try (Arena arena = Arena.ofConfined()) {
      Struct description =
          Struct.of(
                  arena,
                  ZeAbi.ze_command_queue_desc_t__,
                  ZeAbi.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC)
              .withInt(ZeAbi.ze_command_queue_desc_t__ordinal, engines.ordinal())
              .withInt(
                  ZeAbi.ze_command_queue_desc_t__index,
                  Math.floorMod(streamNumber, engines.count()))
              .withInt(
                  ZeAbi.ze_command_queue_desc_t__mode, ZeAbi.ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
      long out = OutWords.cleared(0);
      context.call(
          Ze.COMMAND_LIST_CREATE_IMMEDIATE,
          context.handle,
          context.adapter.device,
          description.address(),
          out);
      return NativeMemory.getLong(out);
    }
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return memory.allocate(kind, sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    memory.free(address);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return new ZeProgram(this, ModuleImage.of(image));
  }

  @Override
  protected ZeStream newStream() {
    return new ZeStream(this);
  }

  @Override
  public Optional<OffloadException> fault() {
    return Optional.ofNullable(context.fault());
  }

  @Override
  public void close() {
    staged.close();
    events.close();
    context.close();
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    Adapter adapter = context.adapter;
    return List.of(
        new ForeignRuntime(
            RUNTIME,
            "level_zero",
            VENDOR,
            "intel",
            adapter.driver,
            adapter.device,
            context.handle));
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return share(queue).share();
  }
}
