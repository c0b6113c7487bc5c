package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Streams records to a file through two chunks: one fills while a thread writes the other. A
 * program that is killed loses only its last moments.
 */
final class TraceFile {
  private static final int CHUNK_BYTES = 256 * 1024;
  private static final long FLUSH_NANOS = 100_000_000;
  private static final int TAIL_BYTES = Sink.TAIL.length();

  /** Guards the fields below, and whatever callers change while they add a record. */
  final ReentrantLock lock = new ReentrantLock();

  final String path;

  /** What the records call this process. Ranks on different nodes may have one id. */
  final long processId;

  /** When the timeline began, on this process's clock. */
  final long originNanos;

  private final Condition changed = lock.newCondition();
  private final Sink sink;
  private Chunk filling = new Chunk(CHUNK_BYTES);
  private Chunk emptying = new Chunk(CHUNK_BYTES);
  private boolean full;
  private boolean closing;
  private boolean closed;
  private @Nullable IOException failure;

  private TraceFile(String path, Sink sink, long processId, long ageNanos) {
    this.path = path;
    this.sink = sink;
    this.processId = processId;
    originNanos = System.nanoTime() - ageNanos;
  }

  /**
   * The ranks of a job share the file. Where any other process is writing it, this one puts its id
   * into the name.
   */
  static TraceFile create(String pattern, OptionalInt rank) throws IOException {
    String id = Long.toString(ProcessHandle.current().pid());
    String path = pattern.replace("%p", id);
    TraceFile trace =
        openUnlessTaken(path, pattern.contains("%p") ? Optional.empty() : Job.of(rank));
    if (trace == null) {
      trace =
          openUnlessTaken(path.replaceFirst("(\\.[^./]*)?$", "." + id + "$1"), Optional.empty());
    }
    if (trace == null) {
      throw new IOException(FileNames.shown(path) + " (another process is writing it)");
    }
    Thread.ofPlatform().name("gantry-trace").daemon().start(trace::writeChunks);
    return trace;
  }

  /** Returns a chunk with room for a record. The caller holds the lock until it has added it. */
  Chunk roomFor(int recordBytes) {
    while (failure == null
        && !closed
        && filling.length > 0
        && filling.length + recordBytes + TAIL_BYTES > filling.bytes.length) {
      full = true;
      changed.signalAll();
      changed.awaitUninterruptibly();
    }
    if (failure != null || closed) {
      filling.length = 0;
    }
    if (recordBytes + TAIL_BYTES > filling.bytes.length) {
      filling = new Chunk(recordBytes + TAIL_BYTES);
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

  private static @Nullable TraceFile openUnlessTaken(String name, Optional<Job> job)
      throws IOException {
    long processId = job.map(each -> each.rank() + 1L).orElse(ProcessHandle.current().pid());
    String firstRecord =
        "{\"ph\":\"M\",\"pid\":"
            + processId
            + ",\"name\":\"process_name\",\"args\":{\"name\":"
            + Json.quote(job.map(each -> "rank " + each.rank() + ": ").orElse("") + programName())
            + "}}";
    Sink sink =
        FileNames.open(
            name,
            path -> {
              File file = new File(path);
              return file.exists() && !file.isFile() && !file.isDirectory()
                  ? new Pipe(path, firstRecord)
                  : new RegularFile(path);
            });
    OptionalLong ageNanos = OptionalLong.empty();
    try {
      ageNanos =
          sink instanceof RegularFile file ? file.claim(firstRecord, job) : OptionalLong.of(0);
    } finally {
      if (ageNanos.isEmpty()) {
        sink.close();
      }
    }
    return ageNanos.isEmpty()
        ? null
        : new TraceFile(FileNames.shown(name), sink, processId, ageNanos.getAsLong());
  }

  private static String programName() {
    try {
      String path = Files.readSymbolicLink(Path.of("/proc/thread-self/exe")).toString();
      return new File(path.replace(" (deleted)", "")).getName();
    } catch (IOException unknown) {
      return "program";
    }
  }

  private void writeChunks() {
    IOException problem = null;
    try (sink) {
      for (boolean last = false; !last; ) {
        last = takeChunk();
        if (emptying.length > 0) {
          sink.write(emptying);
          emptying.length = 0;
        }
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
}
