package dev.gantry.tool.check;

import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Tool;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * What the checkers have found. A bug is printed at once, in case the program crashes; waste at the
 * end.
 */
final class Findings implements Tool {
  private static final int MAX_LINES = 100;

  /** The kinds of waste. */
  enum Waste {
    DUPLICATE_TO(
        "duplicate transfer",
        "sent the device what it had been sent before; map it once, in an enclosing 'target data', or drop the update"),
    DUPLICATE_FROM(
        "duplicate transfer",
        "brought back what the host had already; use map(to:), or drop the update"),
    CAME_BACK_UNCHANGED("round trip", "came back from the device unchanged; use map(to:)"),
    WENT_BACK_UNCHANGED(
        "round trip",
        "went back to the device unchanged; keep it there with an enclosing 'target data'"),
    REALLOCATED(
        "repeated allocation",
        "was freed and allocated again; allocate it once, as with an enclosing 'target data map(alloc:)'"),
    LEFT_MAPPED(
        "left mapped at exit",
        "was never unmapped, and lay unused for that time; add 'target exit data map(delete:)'");

    final String title;
    final String advice;

    Waste(String title, String advice) {
      this.title = title;
      this.advice = advice;
    }
  }

  /**
   * A finding is reported once for each place and item. Without names, the size tells items apart.
   */
  private record Key(Object kind, SourcePosition position, String item) {}

  private static final class Total {
    long count;
    long bytes;
    long nanos;
  }

  private final Reports reports;
  private final Set<Key> bugs = new HashSet<>();
  private final Map<Key, Total> waste = new LinkedHashMap<>();
  private boolean lacksNames;

  Findings(Reports reports) {
    this.reports = reports;
  }

  /** Returns " at " and a position, or nothing. */
  static String at(SourcePosition position) {
    return position.isKnown() ? " at " + position : "";
  }

  String bytes(long sizeBytes) {
    return reports.bytes(sizeBytes);
  }

  synchronized void bug(
      String title, SourcePosition position, String name, long sizeBytes, String text) {
    Key key = key(title, position, name, sizeBytes);
    if (bugs.add(key) && bugs.size() <= MAX_LINES) {
      print("bug", key, title + ": " + key.item() + " " + text);
    }
  }

  synchronized void waste(
      Waste kind, SourcePosition position, String name, long sizeBytes, long nanos) {
    Total total = waste.computeIfAbsent(key(kind, position, name, sizeBytes), _ -> new Total());
    total.count++;
    total.bytes += sizeBytes;
    total.nanos += nanos;
  }

  @Override
  public synchronized void finish(Ending ending) {
    waste.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> -entry.getValue().bytes))
        .limit(MAX_LINES)
        .forEach(entry -> print(entry.getKey(), entry.getValue()));
    reports.print(
        Checking.NAME,
        count(bugs.size(), "bug")
            + " and "
            + count(waste.size(), "case")
            + " of waste"
            + (Math.max(bugs.size(), waste.size()) > MAX_LINES
                ? "; at most " + MAX_LINES + " of each are shown"
                : "")
            + (lacksNames ? "; compile with -g to see names and lines" : ""));
    if (!bugs.isEmpty()) {
      ending.fail();
    }
  }

  private Key key(Object kind, SourcePosition position, String name, long sizeBytes) {
    // The size is taken as printed, which is rounded, so a program cannot make keys without end.
    lacksNames |= name.isEmpty() && position.column() == 0;
    return new Key(
        kind, position, name.isEmpty() ? "an item of " + bytes(sizeBytes) : "'" + name + "'");
  }

  private void print(Key key, Total total) {
    Waste kind = (Waste) key.kind();
    print(
        "waste",
        key,
        kind.title
            + " ("
            + (total.count == 1 ? "once" : total.count + " times")
            + ", "
            + bytes(total.bytes)
            + ", "
            + reports.time(total.nanos)
            + "): "
            + key.item()
            + " "
            + kind.advice);
  }

  private void print(String severity, Key key, String text) {
    reports.print(
        Checking.NAME,
        severity + ": " + (key.position().isKnown() ? key.position() + ": " : "") + text);
  }

  private static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
