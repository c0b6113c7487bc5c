package dev.gantry.core.program;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A driver's program behind an object that survives an update of that driver. Use it inside the
 * gate.
 */
public final class LoadedProgram {
  /** Whether it keeps its driver from being removed; one that can be loaded again does not. */
  final boolean held;

  private final Map<String, LoadedKernel> kernels = new ConcurrentHashMap<>();
  private final @Nullable RpcLink rpc;
  private @Nullable Program current;

  LoadedProgram(Program program, boolean held, @Nullable RpcLink rpc) {
    this.rpc = rpc;
    current = program;
    this.held = held;
  }

  public Optional<LoadedKernel> kernel(String name) {
    LoadedKernel known = kernels.get(name);
    if (known == null) {
      Optional<Kernel> found = current().kernel(name);
      if (found.isPresent()) {
        kernels.putIfAbsent(name, new LoadedKernel(name, found.get(), rpc));
      }
    }
    return Optional.ofNullable(kernels.get(name));
  }

  public Optional<Global> global(String name) {
    return current().global(name);
  }

  /** Makes a failed call to the host end a native program, with a message that starts so. */
  public void failedRpcEndsProgram(String context) {
    if (rpc != null) {
      rpc.failuresEndProgram(context);
    }
  }

  /**
   * Runs its constructors. If it calls the host, this starts the RPC service on the caller's
   * thread.
   */
  public void construct() {
    if (rpc == null) {
      current().construct();
    } else {
      rpc.during("a constructor", current()::construct);
    }
  }

  /** Runs its destructors, where the end of the process would not. */
  public void destruct() {
    if (rpc == null) {
      current().destruct();
    } else {
      rpc.during("a destructor", current()::destruct);
    }
  }

  void close() {
    if (rpc == null) {
      current().close();
    } else {
      rpc.close(current()::close);
    }
  }

  Program current() {
    Program program = current;
    if (program == null) {
      throw new OffloadException(ErrorCode.INVALID_NULL_HANDLE, "the program was unloaded");
    }
    return program;
  }

  /** Drops the driver's objects. */
  void disown() {
    current = null;
    kernels.values().forEach(kernel -> kernel.switchTo(null));
  }

  /**
   * Finds its kernels in the adopted program, and returns the step that switches over and cannot
   * fail.
   */
  Runnable prepareSwitch(Program adopted) {
    Map<LoadedKernel, Kernel> found = new HashMap<>();
    for (LoadedKernel kernel : kernels.values()) {
      found.put(
          kernel,
          adopted
              .kernel(kernel.name())
              .orElseThrow(
                  () ->
                      new OffloadException(
                          ErrorCode.NOT_FOUND,
                          "the new driver cannot find the kernel " + kernel.name())));
    }
    return () -> {
      current = adopted;
      found.forEach(LoadedKernel::switchTo);
    };
  }
}
