package dev.gantry.ompt;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.net.URL;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.osgi.framework.Bundle;

/**
 * Loads a private copy of a bundle's C tool, and of the libraries beside it that it needs.
 *
 * <p>The dynamic loader takes any loaded library of the right name, which may be the program's or
 * that of the tool's last version. So each private library is loaded under a name of its own.
 */
final class ToolLoader {
  private static final int LAZY = 1;
  private static final long GLOBAL_SCOPE = 0;

  /** So many of a name's first letters are replaced. Its end may be shared with other strings. */
  private static final int RANDOM_LETTERS = 4;

  private static final String LETTERS =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

  private final Bundle bundle;
  private final Map<String, String> privateNames = new HashMap<>();

  /** By entry, each after those that it needs. */
  private final Map<String, ToolLibrary> libraries = new LinkedHashMap<>();

  private long toolHandle;

  ToolLoader(Bundle bundle) {
    this.bundle = bundle;
  }

  /** Returns the address of the tool's {@code ompt_start_tool}, or throws. */
  long load(String entry) {
    URL found = entry.isEmpty() || entry.endsWith("/") ? null : bundle.getEntry(entry);
    if (found == null) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "the bundle has no file '" + entry + "', which its " + ToolLibrary.HEADER + " names");
    }
    long offset = read(entry, found).startToolOffset();
    libraries.forEach((name, library) -> toolHandle = open(name, library));
    // A handle is the loader's link_map, which starts with where the library is. dlsym would need
    // the loader's lock, which the thread that waits for the runtime to start may hold.
    return NativeMemory.getLong(toolHandle) + offset;
  }

  /**
   * Throws unless every function that the libraries call is there by now. They are bound at the
   * first call, and one that was missing then would end the program.
   */
  void requireSymbols() {
    NativeFunction find = NativeFunction.libc("dlsym");
    NativeFunction lastError = NativeFunction.libc("dlerror");
    try (Arena arena = Arena.ofConfined()) {
      libraries.forEach(
          (entry, library) -> {
            for (String symbol : library.requiredSymbols()) {
              long name = arena.allocateFrom(symbol).address();
              if (find.call(toolHandle, name) == 0 && find.call(GLOBAL_SCOPE, name) == 0) {
                lastError.call(0);
                throw new OffloadException(
                    ErrorCode.NOT_FOUND,
                    entry
                        + " calls "
                        + symbol
                        + ", which neither its libraries nor the program have");
              }
            }
          });
    }
  }

  private ToolLibrary read(String entry, URL found) {
    ToolLibrary library;
    try (InputStream content = found.openStream()) {
      library = new ToolLibrary(entry, content.readAllBytes());
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot read " + entry + ": " + failure.getMessage(), failure);
    }
    String folder = entry.substring(0, entry.lastIndexOf('/') + 1);
    for (String needed : library.needed()) {
      URL beside = bundle.getEntry(folder + needed);
      if (beside != null
          && privateNames.putIfAbsent(needed, privateName(needed)) == null
          && !read(folder + needed, beside).soname().orElse("").equals(needed)) {
        throw new OffloadException(
            ErrorCode.INVALID_BINARY,
            folder + needed + " is not linked with -Wl,-soname," + needed);
      }
    }
    libraries.put(entry, library);
    return library;
  }

  private static String privateName(String soname) {
    char[] letters = soname.toCharArray();
    for (int at = 0; at < Math.min(RANDOM_LETTERS, letters.length) && letters[at] < 128; at++) {
      letters[at] = LETTERS.charAt(ThreadLocalRandom.current().nextInt(LETTERS.length()));
    }
    return new String(letters);
  }

  private long open(String entry, ToolLibrary library) {
    library.rename(privateNames);
    NativeFunction lastError = NativeFunction.libc("dlerror"); // Looking it up would clear it.
    try (MemoryFile file = new MemoryFile("gantry-tool");
        Arena arena = Arena.ofConfined()) {
      file.write(library.content(), 0);
      String path = file.uniquePath();
      long handle = NativeFunction.libc("dlopen").call(arena.allocateFrom(path).address(), LAZY);
      if (handle == 0) {
        long error = lastError.call(0);
        String reason = error == 0 ? "the loader refuses it" : NativeMemory.getString(error);
        throw new OffloadException(
            ErrorCode.INVALID_BINARY,
            entry + ": " + reason.replace(path + ": ", "").replace(path, entry));
      }
      return handle;
    }
  }
}
