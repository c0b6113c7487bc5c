package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Json;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Streams records to a file through two chunks: one fills while a thread writes the other. After
 * every write the file is whole JSON, so a program that is killed loses only its last moments.
 */
final class TraceFile {
  private static final int CHUNK_BYTES = 256 * 1024;
  private static final long FLUSH_NANOS = 100_000_000;
  private static final byte[] TAIL = Chunk.text("\n]}\n");

  /** Guards the fields below, and whatever callers change while they add a record. */
  final ReentrantLock lock = new ReentrantLock();

  final String path;

  private final Condition changed = lock.newCondition();
  private final RandomAccessFile file;
  private final boolean seekable;
  private Chunk filling = new Chunk(CHUNK_BYTES);
  private Chunk emptying = new Chunk(CHUNK_BYTES);
  private boolean full;
  private boolean closing;
  private boolean closed;
  private @Nullable IOException failure;

  private TraceFile(String path, RandomAccessFile file, boolean seekable) {
    this.path = path;
    this.file = file;
    this.seekable = seekable;
  }

  /** Where another process is writing the file, this one puts its id into the name. */
  static TraceFile create(String pattern) throws IOException {
    String id = Long.toString(ProcessHandle.current().pid());
    String path = pattern.replace("%p", id);
    TraceFile trace = openUnlessTaken(path);
    if (trace == null) {
      trace = openUnlessTaken(path.replaceFirst("(\\.[^./]*)?$", "." + id + "$1"));
    }
    if (trace == null) {
      throw new IOException(FileNames.shown(path) + " (another process is writing it)");
    }
    trace.filling.add(
        Chunk.text(
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":"
                + id
                + ",\"name\":\"process_name\",\"args\":{\"name\":"
                + Json.quote(programName())
                + "}}"));
    trace.write(trace.filling);
    Thread.ofPlatform().name("gantry-trace").daemon().start(trace::writeChunks);
    return trace;
  }

  /** Returns a chunk with room for a record. The caller holds the lock until it has added it. */
  Chunk roomFor(int recordBytes) {
    while (failure == null
        && !closed
        && filling.length > 0
        && filling.length + recordBytes + TAIL.length > filling.bytes.length) {
      full = true;
      changed.signalAll();
      changed.awaitUninterruptibly();
    }
    if (failure != null || closed) {
      filling.length = 0;
    }
    if (recordBytes + TAIL.length > filling.bytes.length) {
      filling = new Chunk(recordBytes + TAIL.length);
    }
    return filling;
  }

  /** Writes the rest. Returns why the file is incomplete, or null. */
  @Nullable IOException close() {
    lock.lock();
    try {
      closing = true;
      changed.signalAll();
      while (!closed) {
        changed.awaitUninterruptibly();
      }
      return failure;
    } finally {
      lock.unlock();
    }
  }

  private static @Nullable TraceFile openUnlessTaken(String path) throws IOException {
    FileNames.Opened opened = FileNames.open(path);
    RandomAccessFile file = opened.file();
    boolean seekable = opened.isRegular();
    if (seekable && !claim(file)) {
      file.close();
      return null;
    }
    if (seekable) {
      file.setLength(0);
    }
    return new TraceFile(FileNames.shown(path), file, seekable);
  }

  private static boolean claim(RandomAccessFile file) {
    try {
      return file.getChannel().tryLock() != null;
    } catch (OverlappingFileLockException ownTrace) {
      return false;
    } catch (IOException noLocksHere) {
      return true;
    }
  }

  private static String programName() {
    return ProcessHandle.current()
        .info()
        .command()
        .map(path -> new File(path.replace(" (deleted)", "")).getName())
        .orElse("program");
  }

  private void writeChunks() {
    IOException problem = null;
    try (file) {
      for (boolean last = false; !last; ) {
        last = takeChunk();
        write(emptying);
      }
      if (!seekable) {
        file.write(TAIL);
      }
    } catch (IOException thrown) {
      problem = thrown;
    } finally {
      lock.lock();
      try {
        failure = problem;
        closed = true;
        changed.signalAll();
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns whether the chunk is the last. */
  private boolean takeChunk() throws IOException {
    lock.lock();
    try {
      for (long left = FLUSH_NANOS; !full && !closing && left > 0; ) {
        left = changed.awaitNanos(left);
      }
      Chunk empty = emptying;
      emptying = filling;
      filling = empty;
      full = false;
      changed.signalAll();
      return closing;
    } catch (InterruptedException interrupted) {
      throw new IOException("its thread was interrupted", interrupted);
    } finally {
      lock.unlock();
    }
  }

  private void write(Chunk chunk) throws IOException {
    if (chunk.length == 0) {
      return;
    }
    if (seekable) {
      chunk.add(TAIL);
    }
    file.write(chunk.bytes, 0, chunk.length);
    if (seekable) {
      file.seek(file.getFilePointer() - TAIL.length);
    }
    chunk.length = 0;
  }
}
