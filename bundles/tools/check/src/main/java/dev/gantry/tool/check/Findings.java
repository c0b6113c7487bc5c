package dev.gantry.tool.check;

import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Tool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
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
  private record Key(Object kind, SourcePosition position, String item, String name) {}

  private static final class Total {
    long count;
    long bytes;
    long nanos;
  }

  private final Reports reports;
  private final Suppressions suppressions = new Suppressions();
  private final Set<Key> seen = new HashSet<>();
  private final List<Finding> found = new ArrayList<>();
  private final Map<Key, Total> waste = new LinkedHashMap<>();
  private String sarifPath = "";
  private int suppressed;
  private boolean lacksNames;
  private boolean failed;
  private boolean crashed;
  private boolean summedUp;

  Findings(Reports reports) {
    this.reports = reports;
  }

  /** A bad file of suppressions is reported, and fails the run. */
  synchronized void configure(Settings settings) {
    sarifPath =
        settings
            .text("GANTRY_CHECK_SARIF")
            .map(path -> Sarif.pathOf(path, reports.rank()))
            .orElse("");
    try {
      settings.text("GANTRY_CHECK_SUPPRESSIONS").ifPresent(suppressions::read);
    } catch (OffloadException badFile) {
      error(badFile.getMessage());
    }
  }

  /** Returns " at " and a position, or nothing. */
  String at(SourcePosition position) {
    return position.isKnown() ? " at " + readable(position) : "";
  }

  String bytes(long sizeBytes) {
    return reports.bytes(sizeBytes);
  }

  /** Returns what a sentence calls a variable. */
  String item(String name, long sizeBytes) {
    // The size is taken as printed, which is rounded, so a program cannot make keys without end.
    return name.isEmpty() ? "an item of " + bytes(sizeBytes) : "'" + reports.demangled(name) + "'";
  }

  /** The text goes on from the variable's name. */
  void bug(Bug kind, SourcePosition position, String name, long sizeBytes, String text) {
    bug(kind, position, name, item(name, sizeBytes), text);
  }

  /** Likewise, where the sentence starts with something else. */
  synchronized void bug(
      Bug kind, SourcePosition position, String name, String subject, String text) {
    lacksNames |= name.isEmpty() && position.column() == 0 && kind != Bug.CRASH;
    if (seen.add(new Key(kind, position, subject, name))) {
      add(
          new Finding(
              true,
              kind.title,
              readable(position),
              reports.demangled(name),
              kind.title + ": " + subject + " " + text));
    }
  }

  /** Notes that the program is cut short, and so had no chance to unmap its data. */
  synchronized void noteCrash() {
    crashed = true;
  }

  synchronized void waste(
      Waste kind, SourcePosition position, String name, long sizeBytes, long nanos) {
    if (crashed && kind == Waste.LEFT_MAPPED) {
      return;
    }
    lacksNames |= name.isEmpty() && position.column() == 0;
    Total total =
        waste.computeIfAbsent(
            new Key(kind, position, item(name, sizeBytes), name), _ -> new Total());
    total.count++;
    total.bytes += sizeBytes;
    total.nanos += nanos;
  }

  /** Says that the checker cannot do its job, which fails the run. */
  synchronized void error(String text) {
    failed = true;
    reports.print(Checking.NAME, "error: " + text);
  }

  @Override
  public synchronized void finish(Ending ending) {
    sumUp();
    if (failed || count(true) > 0) {
      ending.fail();
    }
  }

  /** Prints the waste and the totals, the first time that it is called. */
  synchronized void sumUp() {
    if (summedUp) {
      return;
    }
    summedUp = true;
    waste.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> -entry.getValue().bytes))
        .forEach(entry -> add(findingOf(entry.getKey(), entry.getValue())));
    reports.print(
        Checking.NAME,
        count(count(true), "bug")
            + " and "
            + count(count(false), "case")
            + " of waste"
            + (suppressed > 0 ? "; " + suppressed + " suppressed" : "")
            + (Math.max(count(true), count(false)) > MAX_LINES
                ? "; at most " + MAX_LINES + " of each are shown"
                : "")
            + (lacksNames ? "; compile with -g to see names and lines" : ""));
    writeSarif();
  }

  private void writeSarif() {
    try {
      if (!sarifPath.isEmpty()) {
        Sarif.write(sarifPath, found);
      }
    } catch (IOException failure) {
      sarifPath = "";
      error("cannot write " + failure.getMessage());
    }
  }

  private void add(Finding finding) {
    if (suppressions.excuse(finding.title(), finding.position(), finding.name())) {
      suppressed++;
      return;
    }
    found.add(finding);
    if (count(finding.isBug()) <= MAX_LINES) {
      reports.print(
          Checking.NAME,
          (finding.isBug() ? "bug: " : "waste: ")
              + (finding.position().isKnown() ? finding.position() + ": " : "")
              + finding.text());
      if (finding.isBug()) {
        writeSarif(); // The program may not live to the end.
      }
    }
  }

  private Finding findingOf(Key key, Total total) {
    Waste kind = (Waste) key.kind();
    return new Finding(
        false,
        kind.title,
        readable(key.position()),
        reports.demangled(key.name()),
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

  /** Without -g, a position has a function's symbol for its file. */
  private SourcePosition readable(SourcePosition position) {
    String function = reports.demangled(position.function());
    return new SourcePosition(
        position.file().equals(position.function()) ? function : position.file(),
        function,
        position.line(),
        position.column());
  }

  private long count(boolean bugs) {
    return found.stream().filter(finding -> finding.isBug() == bugs).count();
  }

  private static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
