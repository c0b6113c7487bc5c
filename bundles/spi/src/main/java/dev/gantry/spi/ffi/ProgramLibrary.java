package dev.gantry.spi.ffi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A library that the program has loaded itself, such as its MPI. It stays loaded from now on. */
public final class ProgramLibrary {
  private static final long GLOBAL_SCOPE = 0;
  private static final int LAZY_IF_LOADED = 0x1 | 0x4;
  private static final NativeFunction DLOPEN = NativeFunction.libc("dlopen");
  private static final NativeFunction DLCLOSE = NativeFunction.libc("dlclose");
  private static final NativeFunction DLSYM = NativeFunction.libc("dlsym");

  private final long handle;

  private ProgramLibrary(long handle) {
    this.handle = handle;
  }

  /**
   * Looks among the program's global symbols, and then in the libraries that it loaded privately.
   */
  public static Optional<ProgramLibrary> defining(String symbol) {
    if (lookUp(GLOBAL_SCOPE, symbol) != 0) {
      return Optional.of(new ProgramLibrary(GLOBAL_SCOPE));
    }
    for (String path : mappedFiles()) {
      try (Arena arena = Arena.ofConfined()) {
        long library = DLOPEN.call(arena.allocateFrom(path).address(), LAZY_IF_LOADED);
        if (library != 0) {
          if (lookUp(library, symbol) != 0) {
            return Optional.of(new ProgramLibrary(library));
          }
          DLCLOSE.call(library);
        }
      }
    }
    return Optional.empty();
  }

  /** Tells whether it, or a library that it needs, has a symbol. */
  public boolean has(String symbol) {
    return lookUp(handle, symbol) != 0;
  }

  /** Returns the address of a function or variable, or throws {@link ErrorCode#NOT_FOUND}. */
  public long address(String symbol) {
    long address = lookUp(handle, symbol);
    if (address == 0) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "the program has no symbol " + symbol);
    }
    return address;
  }

  private static long lookUp(long library, String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      return DLSYM.call(library, arena.allocateFrom(symbol).address());
    }
  }

  private static List<String> mappedFiles() {
    try {
      return new String(
              Files.readAllBytes(Path.of("/proc/thread-self/maps")), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.contains(" r-xp ") && line.contains("/"))
          .map(line -> line.substring(line.indexOf('/')))
          .distinct()
          .toList();
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot list the program's libraries: " + failure, failure);
    }
  }
}
