package dev.gantry.api.service;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Mapping;
import dev.gantry.api.Pointer;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Span;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.program.LaunchBlock;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.spi.Commands;
import dev.gantry.spi.ParameterType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A launch whose arguments have been checked and packed. */
final class BoundLaunch implements Launch, KernelLaunch {
  final ProgramView program;

  /** The program's and those of the buffers. */
  final Lifetime[] uses;

  private final LoadedKernel kernel;
  private final LaunchBlock block = new LaunchBlock();
  private final MemorySegment packed;
  private final Runnable runInsideGate = this::runNow;

  BoundLaunch(ProgramView program, LoadedKernel kernel, Grid grid, Object[] arguments) {
    this.program = program;
    this.kernel = kernel;
    program.lifetime.requireOpen();
    block.setAxis(0, grid.groupsX(), grid.threadsX());
    block.setAxis(1, grid.groupsY(), grid.threadsY());
    block.setAxis(2, grid.groupsZ(), grid.threadsZ());
    block.setDynamicSharedBytes(grid.sharedBytes());
    block.setOwner(program.device().tenant.name());
    block.requireFit(program.device().info());
    List<ParameterType> types = kernel.parameters().orElseGet(() -> typesOf(arguments));
    if (types.size() != arguments.length) {
      throw misfit("takes " + types.size() + " arguments, " + types + ", not " + arguments.length);
    }
    packed = Arena.ofAuto().allocate((arguments.length + 1L) * Long.BYTES, Long.BYTES);
    Set<Lifetime> used = new LinkedHashSet<>(List.of(program.lifetime));
    int end = 0;
    for (int index = 0; index < arguments.length; index++) {
      ParameterType type = types.get(index);
      int offset = type.offsetAfter(end);
      // Little-endian: the upper bytes of a narrow value lie where the next one is then written.
      packed.set(
          ValueLayout.JAVA_LONG_UNALIGNED, offset, bitsOf(arguments[index], index, type, used));
      end = offset + type.sizeBytes();
    }
    block.setArguments(packed.address(), end);
    uses = used.toArray(new Lifetime[0]);
  }

  static BoundLaunch on(DeviceView device, Launch launch) {
    BoundLaunch bound = Lifetime.cast(BoundLaunch.class, launch, "the launch");
    device.requireOwn(bound.program.device(), "the kernel");
    if (!bound.program.opened.equals(device.slot.peek())) {
      throw device.slot.gone();
    }
    return bound;
  }

  @Override
  public void run() {
    Lifetime.using(uses, runInsideGate);
  }

  @Override
  public LoadedKernel kernel() {
    return kernel;
  }

  @Override
  public String owner() {
    return block.owner();
  }

  @Override
  public void submitTo(Commands commands) {
    try {
      commands.launch(kernel.current(), block);
    } finally {
      java.lang.ref.Reference.reachabilityFence(packed);
    }
  }

  @Nullable Span spanIn(ApiWork watched) {
    return watched.kernel(program.device().slot, kernel.name(), block);
  }

  private void runNow() {
    DeviceSlot slot = program.device().slot;
    slot.enter(program.opened);
    try {
      Span span = spanIn(program.device().watched);
      if (span == null) {
        program.opened.run(this);
      } else {
        span.around(program.opened, this);
      }
    } finally {
      slot.leave();
    }
  }

  private long bitsOf(
      @Nullable Object argument, int index, ParameterType type, Set<Lifetime> used) {
    if (type == ParameterType.POINTER
        && (argument instanceof Buffer || argument instanceof Mapping)) {
      BufferView buffer =
          BufferView.of(argument instanceof Mapping mapping ? mapping.buffer() : argument);
      program.device().requireOwn(buffer.device(), "argument " + (index + 1));
      if (buffer.kind() == MemoryKind.PINNED && program.device().slot.isRemote()) {
        throw misfit(
            "runs on another rank, and cannot reach the pinned buffer that is argument "
                + (index + 1));
      }
      used.add(buffer.lifetime);
      try {
        return buffer.address();
      } catch (OffloadException unreachable) {
        throw unreachable.within("argument " + (index + 1) + " of the kernel " + kernel.name());
      }
    }
    if (type == ParameterType.POINTER && (argument == null || argument instanceof Pointer)) {
      return argument instanceof Pointer bare ? bare.address() : 0;
    }
    return KernelArgument.bitsOf(argument, type)
        .orElseThrow(
            () ->
                misfit(
                    "takes "
                        + type
                        + " as argument "
                        + (index + 1)
                        + ", not "
                        + describe(argument)));
  }

  /** A processor passes other types in other registers, so it has to be told them. */
  private List<ParameterType> typesOf(Object[] arguments) {
    boolean wordsOnly = program.device().info().kind() == DeviceInfo.Kind.CPU;
    List<ParameterType> types = new ArrayList<>();
    for (Object argument : arguments) {
      ParameterType type = KernelArgument.typeOf(argument);
      if (type == null
          || (wordsOnly && type != ParameterType.POINTER && type != ParameterType.INT64)) {
        throw misfit(
            "cannot take "
                + describe(argument)
                + (type == null ? "" : " unless it is declared with GANTRY_KERNEL"));
      }
      types.add(type);
    }
    return types;
  }

  private OffloadException misfit(String text) {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT, "the kernel " + kernel.name() + " " + text);
  }

  private static String describe(@Nullable Object argument) {
    return argument == null
        ? "null"
        : argument instanceof Buffer
            ? "a buffer"
            : argument instanceof Pointer
                ? "a pointer"
                : argument instanceof Number
                    ? "the " + argument.getClass().getSimpleName() + " " + argument
                    : "a " + argument.getClass().getSimpleName();
  }
}
