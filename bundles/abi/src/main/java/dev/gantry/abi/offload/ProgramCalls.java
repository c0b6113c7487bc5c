package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Span;
import dev.gantry.core.program.Command;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.program.LaunchBlock;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.queue.LastUses;
import dev.gantry.image.Images;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.ParameterType;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The functions for programs, symbols and launches. */
final class ProgramCalls {
  private static final int KIND_KERNEL = 0;
  private static final int KIND_GLOBAL = 1;

  // Offsets in ol_kernel_launch_size_args_t.
  private static final int GROUPS = 8;
  private static final int THREADS = 20;
  private static final int SHARED_BYTES = 32;

  private static final int MAX_ARGUMENT_BYTES = 1 << 16;

  private final Handles handles;
  private final ApiWork watched;

  ProgramCalls(Handles handles, ApiWork watched) {
    this.watched = watched;
    this.handles = handles;
  }

  void create(Arguments call) {
    DeviceSlot slot = handles.device(call.word(0));
    long result = call.pointer(3);
    List<DeviceImage> images =
        Images.readAll(NativeMemory.segment(call.pointer(1), call.size(2)), slot.formats());
    slot.inside(
        device -> {
          DeviceImage image = slot.choose(images);
          NativeMemory.putLong(
              result,
              handles.add(
                  new Handles.ProgramHandle(
                      slot,
                      device,
                      device.load(image, slot.number()),
                      new LastUses(),
                      new ConcurrentHashMap<>(),
                      watched.loaded(slot, "", image))));
        });
  }

  void isValid(Arguments call) {
    DeviceSlot slot = handles.device(call.word(0));
    MemorySegment bytes = NativeMemory.segment(call.pointer(1), call.size(2));
    long result = call.pointer(3);
    try {
      Arguments.putBoolean(
          result, Images.readAll(bytes, slot.formats()).stream().anyMatch(slot::accepts));
    } catch (OffloadException damaged) {
      Arguments.putBoolean(result, false);
    }
  }

  void symbol(Arguments call) {
    Handles.ProgramHandle program = handles.program(call.word(0));
    String name = NativeMemory.getString(call.pointer(1));
    int kind = (int) call.word(2);
    long result = call.pointer(3);
    if (kind != KIND_KERNEL && kind != KIND_GLOBAL) {
      throw new OffloadException(ErrorCode.INVALID_ENUMERATION, "there is no symbol kind " + kind);
    }
    program.slot().enter(program.device());
    try {
      NativeMemory.putLong(
          result,
          program
              .symbols()
              .computeIfAbsent(kind + name, _ -> handles.add(find(program, name, kind))));
    } finally {
      program.slot().leave();
    }
  }

  /**
   * No driver gives a finer answer yet than the largest group, which on the host is the cheapest.
   */
  void occupancy(Arguments call) {
    DeviceSlot slot = handles.device(call.word(0));
    LoadedKernel kernel = kernelOn(slot, handles.symbol(call.word(1)));
    slot.inside(
        _ ->
            NativeMemory.putLong(
                call.pointer(3), kernel.preferredThreads(slot.info(), call.size(2))));
  }

  /** With no queue, the kernel has run on return. */
  void launch(Arguments call) {
    DeviceSlot slot = handles.device(call.word(1));
    Handles.Symbol symbol = handles.symbol(call.word(2));
    LoadedKernel kernel = kernelOn(slot, symbol);
    LaunchBlock launch = shapeOf(call.pointer(5));
    launch.requireFit(slot.info());
    launch.setArguments(call.word(3), argumentBytes(call, kernel));
    Command command = KernelLaunch.of(kernel, launch);
    Handles.QueueHandle target = call.word(0) == 0 ? null : handles.queueHandle(call.word(0));
    if (target != null && !target.slot().equals(slot)) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, "the queue is of another device");
    }
    if (!symbol.program().device().equals(slot.peek())) {
      throw slot.gone();
    }
    if (target == null) {
      Span span = watched.kernel(slot, kernel.name(), launch);
      if (span == null) {
        slot.inside(device -> device.run(command));
      } else {
        slot.inside(device -> span.around(device, command));
      }
      return;
    }
    try {
      Span span = target.watched().kernel(slot, kernel.name(), launch);
      if (span == null) {
        target.queue().submit(command);
      } else {
        target.watched().submit(span, target.queue(), () -> target.queue().submit(command));
      }
    } finally {
      symbol.program().uses().note(target.queue());
    }
  }

  private static Handles.Symbol find(Handles.ProgramHandle program, String name, int kind) {
    Optional<Handles.Symbol> symbol =
        kind == KIND_KERNEL
            ? program
                .program()
                .kernel(name)
                .map(kernel -> new Handles.Symbol(program, kernel, null))
            : program
                .program()
                .global(name)
                .map(global -> new Handles.Symbol(program, null, global));
    return symbol.orElseThrow(
        () ->
            new OffloadException(
                ErrorCode.NOT_FOUND,
                "the program has no " + (kind == KIND_KERNEL ? "kernel " : "global ") + name));
  }

  private static LoadedKernel kernelOn(DeviceSlot slot, Handles.Symbol symbol) {
    LoadedKernel kernel = symbol.kernel();
    if (kernel == null) {
      throw new OffloadException(ErrorCode.SYMBOL_KIND, "the symbol is not a kernel");
    }
    if (!symbol.program().slot().equals(slot)) {
      throw new OffloadException(
          ErrorCode.INVALID_DEVICE, "the kernel " + kernel.name() + " is loaded on another device");
    }
    return kernel;
  }

  /** Axes beyond the stated number of dimensions may be left at zero. */
  private static LaunchBlock shapeOf(long sizes) {
    LaunchBlock launch = new LaunchBlock();
    for (int axis = 0; axis < 3; axis++) {
      int least = axis < NativeMemory.getLong(sizes) ? 0 : 1;
      long at = sizes + (long) axis * Integer.BYTES;
      launch.setAxis(
          axis,
          Math.max(least, NativeMemory.getInt(at + GROUPS)),
          Math.max(least, NativeMemory.getInt(at + THREADS)));
    }
    launch.setDynamicSharedBytes(
        Math.clamp(NativeMemory.getLong(sizes + SHARED_BYTES), -1, Integer.MAX_VALUE));
    return launch;
  }

  /** C passes a structure, so its padding at the end is allowed. */
  private static int argumentBytes(Arguments call, LoadedKernel kernel) {
    long given = call.size(4);
    int needed = 0;
    for (ParameterType type : kernel.parameters().orElse(List.of())) {
      needed = type.offsetAfter(needed) + type.sizeBytes();
    }
    if (given > 0 && call.word(3) == 0) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "the arguments have a size but are null");
    }
    if (given < needed
        || given
            > (kernel.parameters().isPresent()
                ? ParameterType.POINTER.offsetAfter(needed)
                : MAX_ARGUMENT_BYTES)) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          given
              + " bytes of arguments do not fit the kernel "
              + kernel.name()
              + kernel.parameters().map(types -> ", which takes " + types).orElse(""));
    }
    return (int) given;
  }
}
