package dev.gantry.lending.server;

import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loaded image, and the kernels of it that have handles. */
final class LentProgram {
  /**
   * @param name the kernel's name as a C string
   */
  record LentKernel(Kernel kernel, MemorySegment name) {}

  final LentDevice device;
  final Program program;
  private final Server server;
  private final Map<String, Integer> handles = new ConcurrentHashMap<>();

  LentProgram(Server server, LentDevice device, Program program) {
    this.server = server;
    this.device = device;
    this.program = program;
  }

  int handleOf(Kernel kernel) {
    return handles.computeIfAbsent(
        kernel.name(),
        name -> server.kernels.add(new LentKernel(kernel, Arena.ofAuto().allocateFrom(name))));
  }

  void unload() {
    server.process.noteKernel(0);
    handles.values().forEach(server.kernels::remove);
    program.close();
  }
}
