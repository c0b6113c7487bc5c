package dev.gantry.openmp.binary;

import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The sizes of a binary's variables, by its own symbols. Under unified shared memory the compiler
 * lists only a pointer to each {@code declare target} variable.
 */
final class HostVariables {
  private final String path;
  private final Map<String, Long> addressByName = new HashMap<>();
  private final Map<Long, Long> sizeByAddress = new HashMap<>();
  private boolean read;

  HostVariables(String path) {
    this.path = path;
  }

  /** Returns the size of the variable that an entry points to, or 1 if no symbol tells it. */
  synchronized long sizeBehind(OffloadEntry reference) {
    if (!read) {
      read = true;
      for (Elf.Symbol symbol : symbols()) {
        if (symbol.defined() && !symbol.function() && symbol.sizeBytes() > 0) {
          addressByName.put(symbol.name(), symbol.address());
          sizeByAddress.merge(symbol.address(), symbol.sizeBytes(), Math::max);
        }
      }
    }
    Long inFile = addressByName.get(reference.name());
    long distance = NativeMemory.getLong(reference.hostAddress()) - reference.hostAddress();
    return inFile == null ? 1 : sizeByAddress.getOrDefault(inFile + distance, 1L);
  }

  /** A running program's file may be gone or unreadable, which is like having no symbols. */
  private List<Elf.Symbol> symbols() {
    try (FileChannel file = FileChannel.open(Path.of(path));
        Arena arena = Arena.ofConfined()) {
      return Elf.read(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena)).symbols();
    } catch (IOException | InvalidPathException | OffloadException unreadable) {
      return List.of();
    }
  }
}
