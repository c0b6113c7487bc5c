package dev.gantry.core.observe;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The optional log file. It is appended to, and stops growing at its limit with a last notice. */
final class LogFile {
  private static final String FILE = "GANTRY_LOG_FILE";
  private static final String LIMIT = "GANTRY_LOG_LIMIT";
  private static final long DEFAULT_LIMIT_BYTES = 64 << 20;
  private static final byte[] FULL =
      ("gantry: warning: the log has reached " + LIMIT + "\n").getBytes(StandardCharsets.UTF_8);

  private final File path;
  private final OutputStream stream;
  private final long limitBytes;
  private boolean full;

  private LogFile(File path, long limitBytes) throws IOException {
    this.path = path.getAbsoluteFile();
    this.limitBytes = limitBytes;
    stream = new FileOutputStream(path, true);
  }

  static @Nullable LogFile open(Settings settings) {
    Optional<String> name = settings.text(FILE);
    if (name.isEmpty()) {
      return null;
    }
    String path = name.get().replace("%p", Long.toString(ProcessHandle.current().pid()));
    try {
      return new LogFile(new File(path), settings.size(LIMIT, DEFAULT_LIMIT_BYTES));
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, FILE + ": cannot write " + failure.getMessage(), failure);
    }
  }

  /**
   * Returns false if the file cannot be written. Its length is asked, as processes may share it.
   */
  synchronized boolean append(byte[] line) {
    try {
      if (!full) {
        long room = limitBytes - path.length() - FULL.length;
        full = line.length > room;
        if (room >= 0) {
          stream.write(full ? FULL : line);
        }
      }
      return true;
    } catch (IOException failure) {
      return false;
    }
  }

  synchronized void close() {
    try {
      stream.close();
    } catch (IOException nothingIsBuffered) {
      // Every line has been written already.
    }
  }
}
