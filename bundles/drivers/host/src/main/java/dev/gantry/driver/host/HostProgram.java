package dev.gantry.driver.host;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.image.Elf;
import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A private copy of an image in the dynamic loader, so each device has its own globals. */
final class HostProgram implements Program {
  private static final int ERROR_BYTES = 1024;
  private static final int SYMBOL_INFO_OFFSET = 4;
  private static final int SYMBOL_VALUE_BYTES = 12;

  /** A symbol's info, visibility and section fields: a local function at an absolute address. */
  private static final int LOCAL_ABSOLUTE_FUNCTION = 0xFFF10002;

  /** The size under which {@link #symbols} lists a function. */
  private static final long FUNCTION = -1;

  private static final int NO_FILE = -1;

  /** The descriptors are the program's too. A debugger that is there at the load needs none. */
  private static final int MAX_KEPT_FILES = 64;

  private static final AtomicInteger KEPT_FILES = new AtomicInteger();

  /** A target region cannot be left midway, as it may be inside libomp. */
  private static final String REGION_PREFIX = "__omp_offloading_";

  private static final String GROUP_LOOPS_PREFIX = "__gantry_groups_1";

  /** The sizes of what the image defines, by name. */
  private final NavigableMap<String, Long> symbols;

  private final long programCall;
  private final long library;

  /** Kept open for an image with debug information, so that a debugger can read it later. */
  private final int file;

  private HostProgram(
      NavigableMap<String, Long> symbols, long library, int file, long programCall) {
    this.symbols = symbols;
    this.library = library;
    this.file = file;
    if (file != NO_FILE) {
      KEPT_FILES.incrementAndGet();
    }
    this.programCall = programCall;
  }

  static HostProgram load(DeviceImage image, int deviceNumber, long programCall) {
    Elf elf = Elf.read(image.bytes());
    elf.checkLoadable();
    boolean debuggable =
        elf.section(".debug_info").isPresent() && KEPT_FILES.get() < MAX_KEPT_FILES;
    NavigableMap<String, Long> symbols = new TreeMap<>();
    MemoryFile copy = new MemoryFile("gantry-device-" + deviceNumber);
    long library = 0;
    try {
      copy.write(image.bytes(), 0);
      for (Elf.Symbol symbol : elf.dynamicSymbols()) {
        if (symbol.defined()) {
          symbols.put(symbol.name(), symbol.function() ? FUNCTION : symbol.sizeBytes());
        } else {
          answerAsDevice(copy, symbol, deviceNumber);
        }
      }
      library = open(copy.uniquePath(), programCall);
      return new HostProgram(
          symbols, library, debuggable ? copy.descriptor() : NO_FILE, programCall);
    } finally {
      if (library == 0 || !debuggable) {
        copy.close();
      }
    }
  }

  @SuppressWarnings("unchecked")
  static HostProgram adopt(Map<String, Object> description, long programCall) {
    return new HostProgram(
        (NavigableMap<String, Long>) Objects.requireNonNull(description.get("symbols")),
        (Long) Objects.requireNonNull(description.get("library")),
        (Integer) Objects.requireNonNull(description.get("file")),
        programCall);
  }

  Map<String, Object> describe() {
    return Map.of("symbols", symbols, "library", library, "file", file);
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    Optional<KernelSymbol> symbol = KernelSymbol.find(symbols.navigableKeySet(), name);
    long function = symbol.isEmpty() ? 0 : function(symbol.get().symbol());
    if (symbol.isEmpty() || function == 0) {
      return Optional.empty();
    }
    // A kernel in a GPU's style, as flang's are, has an environment and needs its teams started.
    Optional<Global> environment = global(name + "_kernel_environment");
    Optional<Global> loops = global(GROUP_LOOPS_PREFIX.concat(symbol.get().symbol()));
    return Optional.of(
        HostKernel.of(
            name,
            symbol.get().parameters(),
            programCall,
            function,
            symbol.get().isMangled() ? positionFunction() : 0,
            environment.isEmpty() ? 0 : function("__gantry_host_teams"),
            environment.isEmpty() ? 0 : environment.get().deviceAddress(),
            name.startsWith(REGION_PREFIX) ? 0 : function("__gantry_rpc_guard"),
            loops.isEmpty() ? 0 : loops.get().deviceAddress()));
  }

  @Override
  public Optional<Global> global(String name) {
    long sizeBytes = symbols.getOrDefault(name, FUNCTION);
    long address = sizeBytes < 0 ? 0 : Helper.symbol(library, name);
    return address == 0 ? Optional.empty() : Optional.of(new Global(address, sizeBytes));
  }

  @Override
  public void close() {
    Helper.CLOSE.call(programCall, library);
    if (file != NO_FILE) {
      MemoryFile.close(file);
      KEPT_FILES.decrementAndGet();
    }
  }

  /** The header of release 0.1.0 left its name to be mangled in C++. */
  private long positionFunction() {
    long plain = function("__gantry_position_address");
    return plain != 0 ? plain : function("_Z25__gantry_position_addressv");
  }

  private long function(String symbol) {
    return symbols.getOrDefault(symbol, 0L) == FUNCTION ? Helper.symbol(library, symbol) : 0;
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

  private static long open(String path, long programCall) {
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
