package dev.gantry.tool.check;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.image.Elf;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** An image in a worker. Its file stays open, to give the lines of its code. */
final class WorkerProgram implements Program {
  private static final int TEXT_BYTES = 512;

  /** The words are what the library's {@code launch} takes. */
  record Function(String name, MemorySegment words) implements Kernel {}

  final long base;
  final String path;

  private final int worker;
  private final Consumer<WorkerProgram> whenClosed;
  private final Map<String, Elf.Symbol> symbols = new HashMap<>();
  private final MemoryFile file;
  private final long handle;

  WorkerProgram(
      int worker, DeviceImage image, int deviceNumber, Consumer<WorkerProgram> whenClosed) {
    this.worker = worker;
    this.whenClosed = whenClosed;
    Elf elf = Elf.read(image.bytes());
    elf.checkLoadable();
    for (Elf.Symbol symbol : elf.dynamicSymbols()) {
      if (symbol.defined()) {
        symbols.put(symbol.name(), symbol);
      }
    }
    file = new MemoryFile("gantry-device-" + deviceNumber);
    try (Arena arena = Arena.ofConfined()) {
      file.write(image.bytes(), 0);
      path = file.uniquePath();
      MemorySegment text = arena.allocate(TEXT_BYTES);
      text.setString(0, path);
      long baseWord = arena.allocate(ValueLayout.JAVA_LONG).address();
      handle = Library.LOAD.call(worker, deviceNumber, text.address(), TEXT_BYTES, baseWord, 0);
      if (handle == 0) {
        throw new OffloadException(
            ErrorCode.INVALID_BINARY,
            "the dynamic loader refuses the device image: "
                + text.getString(0).replace(path + ": ", ""));
      }
      base = NativeMemory.getLong(baseWord);
    } catch (OffloadException failure) {
      file.close();
      throw failure;
    }
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    long function = address(name, true);
    long environment = address(name.concat("_kernel_environment"), false);
    long teams = environment == 0 ? 0 : address("__gantry_host_teams", true);
    return function == 0
        ? Optional.empty()
        : Optional.of(
            new Function(
                name,
                Arena.ofAuto().allocateFrom(ValueLayout.JAVA_LONG, function, teams, environment)));
  }

  @Override
  public Optional<Global> global(String name) {
    Elf.Symbol symbol = symbols.get(name);
    return symbol == null || symbol.function()
        ? Optional.empty()
        : Optional.of(new Global(base + symbol.address(), symbol.sizeBytes()));
  }

  @Override
  public void close() {
    Library.UNLOAD.call(worker, handle);
    whenClosed.accept(this);
    file.close();
  }

  private long address(String name, boolean ofFunction) {
    Elf.Symbol symbol = symbols.get(name);
    return symbol == null || symbol.function() != ofFunction ? 0 : base + symbol.address();
  }
}
