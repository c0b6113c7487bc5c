package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.program.LoadedProgram;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** A loaded program. */
final class ProgramView implements Program {
  final OpenDevice opened;
  final Lifetime lifetime;
  private final DeviceView view;
  private final LoadedProgram program;

  private record KernelView(ProgramView program, LoadedKernel kernel) implements Kernel {
    @Override
    public String name() {
      return kernel.name();
    }

    @Override
    public int preferredThreads(int sharedBytes) {
      if (sharedBytes < 0) {
        throw new OffloadException(
            ErrorCode.INVALID_SIZE, "a group cannot share " + sharedBytes + " bytes");
      }
      return program.inside(() -> kernel.preferredThreads(program.view.info(), sharedBytes));
    }

    @Override
    public Launch bind(Grid grid, Object... arguments) {
      // Java passes a lone null as the array.
      return new BoundLaunch(
          program, kernel, grid, Objects.requireNonNullElseGet(arguments, () -> new Object[1]));
    }
  }

  ProgramView(DeviceView view, OpenDevice opened, LoadedProgram program, Runnable tellOfUnload) {
    this.view = view;
    this.opened = opened;
    this.program = program;
    lifetime =
        view.lifetimeOn(opened)
            .ownQueued(
                "the program",
                uses ->
                    opened.queues().releaseAfter(uses, () -> opened.unload(program), tellOfUnload));
  }

  @Override
  public DeviceView device() {
    return view;
  }

  @Override
  public Kernel kernel(String name) {
    return new KernelView(this, find("kernel", name, program::kernel));
  }

  @Override
  public Buffer global(String name) {
    return BufferView.ofGlobal(view, opened, lifetime, find("global", name, program::global));
  }

  @Override
  public void close() {
    lifetime.close();
  }

  private <T> T find(String kind, String name, Function<String, Optional<T>> lookUp) {
    return inside(() -> lookUp.apply(name))
        .orElseThrow(
            () ->
                new OffloadException(
                    ErrorCode.NOT_FOUND, "the program has no " + kind + " " + name));
  }

  private <T> T inside(Supplier<T> question) {
    lifetime.acquire();
    try {
      view.slot.enter(opened);
      try {
        return question.get();
      } finally {
        view.slot.leave();
      }
    } finally {
      lifetime.leave();
    }
  }
}
