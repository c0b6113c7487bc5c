package dev.gantry.tool.trace;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes Chrome's trace format: constructs on their thread's track, and their work on its queue's.
 */
final class Timeline implements Tool {
  private static final byte[] BYTES = Chunk.text(",\"bytes\":");
  private static final byte[] TEAMS = Chunk.text(",\"teams\":");
  private static final byte[] FAILED = Chunk.text(",\"failed\":true");
  private static final byte[] TRACK = Chunk.text("},\"tid\":");
  private static final byte[] START = Chunk.text(",\"ts\":");
  private static final byte[] DURATION = Chunk.text(",\"dur\":");
  private static final byte[] END = Chunk.text("}");
  private static final int MAX_NUMBERS_BYTES = 160;
  private static final int THREAD = -1;

  private final TraceFile file;
  private final Reports reports;

  // Guarded by the file's lock.
  private final Map<Site.Key, Site> sites = new HashMap<>();
  private final Map<Long, Integer> tracks = new HashMap<>();
  private boolean closed;

  Timeline(TraceFile file, Reports reports) {
    this.file = file;
    this.reports = reports;
  }

  @Override
  public boolean watchesAllWork() {
    return true;
  }

  @Override
  public void targetEnd(Target target) {
    slice(
        new Site.Key(Site.Category.CONSTRUCT, Words.of(target), "", target.position()),
        target,
        THREAD,
        0);
  }

  @Override
  public void submitEnd(Submit submit) {
    slice(
        new Site.Key(Site.Category.KERNEL, "", submit.kernelName(), submit.position()),
        submit,
        submit.device().number(),
        submit.grantedTeams());
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    Site.Category category =
        switch (operation.kind()) {
          case TO_DEVICE, FROM_DEVICE, TO_PEER, ATTACH -> Site.Category.TRANSFER;
          default -> Site.Category.MEMORY;
        };
    slice(
        new Site.Key(category, Words.of(operation), operation.name(), operation.position()),
        operation,
        operation.device().number(),
        operation.sizeBytes());
  }

  @Override
  public void finish(Ending ending) {
    close();
  }

  /** Ends the file and prints the summary, the first time that it is called. */
  void close() {
    List<Site> all;
    file.lock.lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
      all = List.copyOf(sites.values());
    } finally {
      file.lock.unlock();
    }
    String outcome = outcome();
    Summary.print(all, reports);
    reports.print(Tracing.NAME, outcome);
  }

  String path() {
    return file.path;
  }

  /** Ends the file if that has not been done, and says how it went. */
  String outcome() {
    IOException failure = file.close();
    return failure == null
        ? "wrote " + file.path
        : "cannot write all of " + file.path + ": " + failure.getMessage();
  }

  /** The amount is a kernel's teams, or else bytes. */
  private void slice(Site.Key key, Scope scope, int device, long amount) {
    file.lock.lock();
    try {
      Site site = sites.get(key);
      if (site == null) {
        site = new Site(key, reports.demangled(key.name()), file.processId);
        sites.put(key, site);
      }
      boolean kernel = key.category() == Site.Category.KERNEL;
      long nanos = scope.endNanos() - scope.startNanos();
      site.count++;
      site.nanos += nanos;
      site.bytes += kernel ? 0 : amount;
      int track = track(site, scope.queue(), device);
      Chunk record = file.roomFor(site.opening.length + MAX_NUMBERS_BYTES).add(site.opening);
      if (amount > 0) {
        record.add(kernel ? TEAMS : BYTES).add(amount);
      }
      if (scope.failed()) {
        record.add(FAILED);
      }
      record
          .add(TRACK)
          .add(track)
          .add(START)
          .addMicros(scope.startNanos() - file.originNanos)
          .add(DURATION)
          .addMicros(nanos)
          .add(END);
    } finally {
      file.lock.unlock();
    }
  }

  /** A site mostly stays on one track, so it remembers the last. */
  private int track(Site site, int queue, int device) {
    long key = (long) queue << Integer.SIZE | Integer.toUnsignedLong(device);
    if (site.lastTrack != 0 && site.lastTrackKey == key) {
      return site.lastTrack;
    }
    int count = tracks.size();
    int track = tracks.computeIfAbsent(key, _ -> count + 1);
    site.lastTrackKey = key;
    site.lastTrack = track;
    // This comes last, as waiting for room lets other threads take the lock.
    if (track > count) {
      nameTrack(
          track, device == THREAD ? "thread " + queue : "device " + device + ", queue " + queue);
    }
    return track;
  }

  private void nameTrack(int track, String name) {
    byte[] record =
        Chunk.text(
            ",\n{\"ph\":\"M\",\"pid\":"
                + file.processId
                + ",\"tid\":"
                + track
                + ",\"name\":\"thread_name\",\"args\":{\"name\":\""
                + name
                + "\"}}");
    file.roomFor(record.length).add(record);
  }
}
