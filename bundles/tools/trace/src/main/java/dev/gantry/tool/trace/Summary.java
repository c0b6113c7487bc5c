package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.SourcePosition;
import java.util.Comparator;
import java.util.List;

/** The table of the kernels and transfers that took longest. */
final class Summary {
  private static final int MAX_ROWS = 20;
  private static final String ROW = "%10s %10s %10s %11s  %s";

  private Summary() {}

  static void print(List<Site> sites, Reports reports) {
    table(sites, Site.Category.KERNEL, "kernel", reports);
    table(sites, Site.Category.TRANSFER, "transfer", reports);
  }

  private static void table(
      List<Site> sites, Site.Category category, String noun, Reports reports) {
    List<Site> rows =
        sites.stream()
            .filter(site -> site.key.category() == category)
            .sorted(Comparator.comparingLong(site -> -site.nanos))
            .toList();
    if (rows.isEmpty()) {
      reports.print(Tracing.NAME, "no " + noun + "s");
      return;
    }
    reports.print(
        Tracing.NAME,
        ROW.formatted(
            "time", "count", "mean", category == Site.Category.KERNEL ? "" : "bytes", noun));
    for (Site site : rows.subList(0, Math.min(rows.size(), MAX_ROWS))) {
      SourcePosition position = site.key.position();
      row(
          List.of(site),
          (category == Site.Category.KERNEL && !site.key.name().contains("_Z")
                  ? site.key.name()
                  : site.title)
              + (position.isKnown()
                  ? " at "
                      + position
                          .toString()
                          .replace(position.file(), reports.demangled(position.file()))
                  : ""),
          reports);
    }
    if (rows.size() > MAX_ROWS) {
      row(rows.subList(MAX_ROWS, rows.size()), rows.size() - MAX_ROWS + " others", reports);
    }
  }

  private static void row(List<Site> sites, String label, Reports reports) {
    long count = sites.stream().mapToLong(site -> site.count).sum();
    long nanos = sites.stream().mapToLong(site -> site.nanos).sum();
    long bytes = sites.stream().mapToLong(site -> site.bytes).sum();
    reports.print(
        Tracing.NAME,
        ROW.formatted(
            reports.time(nanos),
            count,
            reports.time(nanos / count),
            bytes == 0 ? "" : reports.bytes(bytes),
            label));
  }
}
