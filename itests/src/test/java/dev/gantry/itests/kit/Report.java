package dev.gantry.itests.kit;

import dev.gantry.itests.Hang;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/** The lines that a phase prints, one for each check. What explains a line is indented below it. */
final class Report {
  static final String PASSED = "ok     ";
  static final String FAILED = "FAILED ";
  static final String SKIPPED = "skipped";

  /**
   * After so many, the rest would probably hang too, and the time is better spent on the next
   * phase.
   */
  private static final int MAX_HANGS = 3;

  /** It throws if it fails. */
  interface Check {
    void run() throws IOException;
  }

  private final AtomicInteger hangs = new AtomicInteger();

  /** Runs a check, and returns whether it has failed without hanging. */
  boolean fails(String what, Check check) {
    if (hangs.get() >= MAX_HANGS) {
      skip(what, "too much has hung");
      return false;
    }
    long start = System.nanoTime();
    try {
      check.run();
      print(PASSED, start, what, "");
      return false;
    } catch (Hang hang) {
      hangs.incrementAndGet();
      print(FAILED, start, what, hang.getMessage());
      return false;
    } catch (AssertionError | IOException | RuntimeException failure) {
      print(FAILED, start, what, failure.toString());
      return true;
    }
  }

  void check(String what, Check check) {
    var _ = fails(what, check);
  }

  void skip(String what, String reason) {
    print(SKIPPED, System.nanoTime(), what + ": " + reason, "");
  }

  void explain(String text) {
    System.out.print(text.strip().indent(4));
  }

  void print(String verdict, long startNanos, String what, String details) {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    System.out.print("%s %5.1f s  %s\n".formatted(verdict, seconds, what) + details.indent(4));
  }
}
