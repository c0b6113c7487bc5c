package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A file that is whole JSON after every write. The ranks of a job share it: each adds its records
 * while it has the lock on one byte, and the lock on another says that the file is in use.
 */
final class RegularFile implements Sink {
  private static final long WRITING = 0;
  private static final long IN_USE = 1;
  private static final byte[] TAIL_BYTES = Chunk.text(TAIL);
  private static final int TIME_DIGITS = 19;

  private final RandomAccessFile file;
  private boolean isShared;

  RegularFile(String path) throws IOException {
    file = new RandomAccessFile(path, "rw");
  }

  /**
   * Starts the file anew, or joins the job's. Returns how long ago its timeline began, or nothing
   * if another process has it.
   */
  OptionalLong claim(String firstRecord, Optional<Job> job) throws IOException {
    isShared = job.isPresent();
    try (FileLock _ = lock(WRITING, false)) {
      String mark =
          job.map(each -> "\"otherData\":{\"job\":" + Json.quote(each.id()) + ",\"start\":\"")
              .orElse("");
      byte[] start = Chunk.text(Sink.START + mark);
      byte[] found = new byte[start.length + TIME_DIGITS];
      long nowNanos = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
      long beganNanos = nowNanos;
      if (isShared
          && file.read(found) == found.length
          && Arrays.equals(start, Arrays.copyOf(found, start.length))) {
        beganNanos =
            Long.parseLong(new String(found, start.length, TIME_DIGITS, StandardCharsets.US_ASCII));
        append(Chunk.text(",\n" + firstRecord + TAIL), 0);
      } else if (isUnused()) {
        file.setLength(0);
        file.write(
            Chunk.text(Sink.head(isShared ? mark + nowNanos + "\"}," : "") + firstRecord + TAIL));
      } else {
        return OptionalLong.empty();
      }
      lock(IN_USE, true);
      return OptionalLong.of(Math.max(0, nowNanos - beganNanos));
    } catch (OverlappingFileLockException ownTrace) {
      return OptionalLong.empty();
    }
  }

  @Override
  public void write(Chunk records) throws IOException {
    try (FileLock _ = isShared ? lock(WRITING, false) : null) {
      records.add(TAIL_BYTES);
      append(records.bytes, records.bytes.length - records.length);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void append(byte[] bytes, int unused) throws IOException {
    file.seek(Math.max(0, file.length() - TAIL_BYTES.length));
    file.write(bytes, 0, bytes.length - unused);
  }

  private boolean isUnused() {
    try (FileLock alone = file.getChannel().tryLock(IN_USE, 1, false)) {
      return alone != null;
    } catch (IOException noLocksHere) {
      return true;
    }
  }

  /** Ranks cannot share a file where there are no locks. One process can do without. */
  private @Nullable FileLock lock(long which, boolean shared) throws IOException {
    try {
      return file.getChannel().lock(which, 1, shared);
    } catch (IOException noLocksHere) {
      if (isShared) {
        throw new IOException(
            "the timeline, as its file system has no locks; put %p into its name", noLocksHere);
      }
      return null;
    }
  }
}
