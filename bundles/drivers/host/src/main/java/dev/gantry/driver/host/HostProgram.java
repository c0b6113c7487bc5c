package dev.gantry.driver.host;

import dev.gantry.image.Elf;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.ErrorCode;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.OffloadException;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A private copy of an image in the dynamic loader, so each device has its own globals. */
final class HostProgram implements Program {
  private static final int ERROR_BYTES = 1024;
  private static final int SYMBOL_INFO_OFFSET = 4;
  private static final int SYMBOL_VALUE_BYTES = 12;

  /** A symbol's info, visibility and section fields: a local function at an absolute address. */
  private static final int LOCAL_ABSOLUTE_FUNCTION = 0xFFF10002;

  /**
   * A kernel in a GPU's style, as flang's are, has an environment and is run by {@code teams};
   * others have 0.
   */
  record HostKernel(String name, long address, long environment, long teams) implements Kernel {}

  private final Map<String, Elf.Symbol> defined = new HashMap<>();
  private final long programCall;
  private final long library;

  /** Kept open for an image with debug information, so that a debugger can read it. */
  private final @Nullable MemoryFile file;

  HostProgram(DeviceImage image, int deviceNumber, long programCall) {
    this.programCall = programCall;
    Elf elf = Elf.read(image.bytes());
    elf.checkLoadable();
    MemoryFile copy = new MemoryFile("gantry-device-" + deviceNumber);
    boolean keep = false;
    try {
      copy.write(image.bytes(), 0);
      for (Elf.Symbol symbol : elf.dynamicSymbols()) {
        if (symbol.defined()) {
          defined.put(symbol.name(), symbol);
        } else {
          answerAsDevice(copy, symbol, deviceNumber);
        }
      }
      boolean debuggable = elf.section(".debug_info").isPresent();
      library = open(copy.uniquePath());
      keep = debuggable;
    } finally {
      if (!keep) {
        copy.close();
      }
    }
    file = keep ? copy : null;
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    Elf.Symbol symbol = defined.get(name);
    long address = symbol == null || !symbol.function() ? 0 : Helper.symbol(library, name);
    if (address == 0) {
      return Optional.empty();
    }
    Optional<Global> environment = global(name + "_kernel_environment");
    return Optional.of(
        environment.isEmpty()
            ? new HostKernel(name, address, 0, 0)
            : new HostKernel(
                name,
                address,
                environment.get().deviceAddress(),
                Helper.symbol(library, "__gantry_host_teams")));
  }

  @Override
  public Optional<Global> global(String name) {
    Elf.Symbol symbol = defined.get(name);
    if (symbol == null || symbol.function()) {
      return Optional.empty();
    }
    long address = Helper.symbol(library, name);
    return address == 0 ? Optional.empty() : Optional.of(new Global(address, symbol.sizeBytes()));
  }

  @Override
  public void close() {
    Helper.CLOSE.call(programCall, library);
    if (file != null) {
      file.close();
    }
  }

  /** Binds the queries that libomp would answer for the host to the device's own answers. */
  private static void answerAsDevice(MemoryFile copy, Elf.Symbol symbol, int deviceNumber) {
    int answer =
        switch (symbol.name()) {
          case "omp_get_device_num", "omp_get_device_num_" -> deviceNumber;
          case "omp_is_initial_device", "omp_is_initial_device_" -> 0;
          default -> -1;
        };
    if (answer < 0) {
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment fields = arena.allocate(SYMBOL_VALUE_BYTES);
      NativeMemory.putInt(fields.address(), LOCAL_ABSOLUTE_FUNCTION);
      NativeMemory.putLong(fields.address() + Integer.BYTES, Helper.constantFunction(answer));
      copy.write(fields, symbol.entryOffset() + SYMBOL_INFO_OFFSET);
    }
  }

  private long open(String path) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment error = arena.allocate(ERROR_BYTES);
      long handle =
          Helper.OPEN.call(
              programCall, arena.allocateFrom(path).address(), error.address(), ERROR_BYTES, 0, 0);
      if (handle == 0) {
        throw new OffloadException(
            ErrorCode.INVALID_BINARY,
            "the dynamic loader refuses the device image: "
                + error.getString(0).replace(path + ": ", ""));
      }
      return handle;
    }
  }
}
