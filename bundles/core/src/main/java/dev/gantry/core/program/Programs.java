package dev.gantry.core.program;

import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.memory.DriverMemory;
import dev.gantry.core.rpc.RpcDevice;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.spi.Global;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The programs that are loaded on one open device. Use it inside the device's gate. */
public final class Programs {
  private static final String TEAMS_RUNTIME = "__omp_rtl_device_environment";

  private final Set<LoadedProgram> loaded = ConcurrentHashMap.newKeySet();
  private final RpcRegistry rpc;
  private final RpcDevice device;
  private final DriverMemory memory;

  /** The arguments serve the programs that call the host. */
  public Programs(RpcRegistry rpc, RpcDevice device, DriverMemory memory) {
    this.rpc = rpc;
    this.device = device;
    this.memory = memory;
  }

  /**
   * Takes over a program that the driver has just loaded.
   *
   * @param held whether it keeps the driver from being removed
   */
  public LoadedProgram add(Program program, boolean held) {
    try {
      LoadedProgram added = new LoadedProgram(program, held, linkOf(program));
      loaded.add(added);
      return added;
    } catch (OffloadException failure) {
      program.close();
      throw failure;
    }
  }

  /** Unloads a program that no work uses any more. */
  public void unload(LoadedProgram program) {
    if (loaded.remove(program)) {
      try {
        program.close();
      } finally {
        program.disown();
      }
    }
  }

  public long heldCount() {
    return loaded.stream().filter(program -> program.held).count();
  }

  /** Lets another driver adopt them all, and returns the step that switches and cannot fail. */
  public Runnable prepareHandover(Handover from, Handover to) {
    List<Runnable> switches = new ArrayList<>();
    for (LoadedProgram program : loaded) {
      switches.add(program.prepareSwitch(to.adopt(from.describe(program.current()))));
    }
    return () -> switches.forEach(Runnable::run);
  }

  public void close() {
    Releases.each(loaded, this::unload);
  }

  /** Drops the driver's objects without releasing them. */
  public void disown() {
    loaded.forEach(LoadedProgram::disown);
  }

  private @Nullable RpcLink linkOf(Program program) {
    Global client = program.global(RpcService.CLIENT).orElse(null);
    return client == null
        ? null
        : new RpcLink(rpc, device, memory, client, program.global(TEAMS_RUNTIME).isPresent());
  }
}
