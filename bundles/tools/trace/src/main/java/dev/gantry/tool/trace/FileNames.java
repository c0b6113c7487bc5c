package dev.gantry.tool.trace;

import dev.gantry.spi.ffi.NativeFunction;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** A timeline's name is a path, or a {@code file:} URI for one whose bytes need not be text. */
final class FileNames {
  private static final String URI_START = "file://";
  private static final int READ_WRITE_CREATE_CLOSE_ON_EXEC = 0x80042;
  private static final int READ_AND_WRITE_FOR_ALL = 0x1B6;

  /** A file that is open for writing. Only a regular one can be positioned. */
  record Opened(RandomAccessFile file, boolean isRegular) {}

  private FileNames() {}

  /** Returns the path as a message gives it. */
  static String shown(String name) {
    return name.startsWith(URI_START) ? decode(name, StandardCharsets.UTF_8) : name;
  }

  static Opened open(String name) throws IOException {
    if (!name.startsWith(URI_START)) {
      return openPath(name);
    }
    int descriptor;
    try (Arena arena = Arena.ofConfined()) {
      Charset bytes = StandardCharsets.ISO_8859_1;
      long path = arena.allocateFrom(decode(name, bytes), bytes).address();
      descriptor =
          (int)
              NativeFunction.libc("open")
                  .call(path, READ_WRITE_CREATE_CLOSE_ON_EXEC, READ_AND_WRITE_FOR_ALL);
    } catch (IllegalArgumentException badEscape) {
      throw new IOException(name + " (it is not a URI)", badEscape);
    }
    if (descriptor < 0) {
      throw new IOException(shown(name) + " (it cannot be made or opened)");
    }
    try {
      return openPath("/proc/self/fd/" + descriptor);
    } finally {
      NativeFunction.libc("close").call(descriptor);
    }
  }

  private static Opened openPath(String path) throws IOException {
    return new Opened(new RandomAccessFile(path, "rw"), new File(path).isFile());
  }

  private static String decode(String uri, Charset charset) {
    return URLDecoder.decode(uri.substring(URI_START.length()).replace("+", "%2B"), charset);
  }
}
