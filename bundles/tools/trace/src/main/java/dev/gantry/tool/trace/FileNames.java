package dev.gantry.tool.trace;

import dev.gantry.spi.ffi.NativeFunction;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** A timeline's name is a path, or a {@code file:} URI for one whose bytes need not be text. */
final class FileNames {
  private static final String URI_START = "file://";
  private static final int READ_WRITE_CREATE_CLOSE_ON_EXEC = 0x80042;
  private static final int ONLY_PATH_CLOSE_ON_EXEC = 0x280000;
  private static final int READ_AND_WRITE_FOR_ALL = 0x1B6;

  /** Opens a file by a path that Java can spell. */
  interface Opener<T> {
    T open(String path) throws IOException;
  }

  private FileNames() {}

  /** Returns the path as a message gives it. */
  static String shown(String name) {
    return name.startsWith(URI_START) ? decode(name, StandardCharsets.UTF_8) : name;
  }

  static <T> T open(String name, Opener<T> opener) throws IOException {
    if (!name.startsWith(URI_START)) {
      return opener.open(name);
    }
    int descriptor;
    try (Arena arena = Arena.ofConfined()) {
      Charset bytes = StandardCharsets.ISO_8859_1;
      long path = arena.allocateFrom(decode(name, bytes), bytes).address();
      if ((int) NativeFunction.libc("access").call(path, 0) != 0) {
        close(
            (int)
                NativeFunction.libc("open")
                    .call(path, READ_WRITE_CREATE_CLOSE_ON_EXEC, READ_AND_WRITE_FOR_ALL));
      }
      descriptor = (int) NativeFunction.libc("open").call(path, ONLY_PATH_CLOSE_ON_EXEC);
    } catch (IllegalArgumentException badEscape) {
      throw new IOException(name + " (it is not a URI)", badEscape);
    }
    if (descriptor < 0) {
      throw new IOException(shown(name) + " (it cannot be made or opened)");
    }
    String path = "/proc/thread-self/fd/" + descriptor;
    try {
      return opener.open(path);
    } catch (FileNotFoundException failure) {
      throw new IOException(
          String.valueOf(failure.getMessage()).replace(path, shown(name)), failure);
    } finally {
      close(descriptor);
    }
  }

  static void close(int descriptor) {
    NativeFunction.libc("close").call(descriptor);
  }

  private static String decode(String uri, Charset charset) {
    return URLDecoder.decode(uri.substring(URI_START.length()).replace("+", "%2B"), charset);
  }
}
