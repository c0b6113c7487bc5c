package dev.gantry.tool.trace;

import dev.gantry.spi.ffi.NativeFunction;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A FIFO, a terminal or a device. Writing fails once its reader has gone. */
final class Pipe implements Sink {
  private static final int WRITE_WITHOUT_WAITING_CLOSE_ON_EXEC = 0x80801;
  private static final Duration READER_LIMIT = Duration.ofSeconds(10);
  private static final Duration GLANCE = Duration.ofMillis(20);

  private final OutputStream stream;

  /** It waits for the timeline's own thread, on which a write raises no signal. */
  private String unwritten;

  Pipe(String path, String firstRecord) throws IOException {
    unwritten = Sink.head("") + firstRecord;
    int held = awaitReader(path);
    try {
      stream = new FileOutputStream(path);
    } finally {
      FileNames.close(held);
    }
  }

  @Override
  public void write(Chunk records) throws IOException {
    stream.write(Chunk.text(unwritten));
    unwritten = "";
    stream.write(records.bytes, 0, records.length);
  }

  @Override
  public void close() throws IOException {
    try (stream) {
      stream.write(Chunk.text(unwritten + TAIL));
    }
  }

  /** An ordinary open would wait for ever. */
  private static int awaitReader(String path) throws IOException {
    if (!new File(path).canWrite()) {
      throw new FileNotFoundException(path + " (Permission denied)");
    }
    try (Arena arena = Arena.ofConfined()) {
      long text = arena.allocateFrom(path).address();
      for (long glances = READER_LIMIT.dividedBy(GLANCE); glances > 0; glances--) {
        int descriptor =
            (int) NativeFunction.libc("open").call(text, WRITE_WITHOUT_WAITING_CLOSE_ON_EXEC);
        if (descriptor >= 0) {
          return descriptor;
        }
        LockSupport.parkNanos(GLANCE.toNanos());
      }
    }
    throw new FileNotFoundException(path + " (nothing reads it)");
  }
}
