package dev.gantry.itests.kit;

import java.util.Locale;

/** The parts of a kit's run, the most telling first. docs/gpus.md says what each does. */
enum Phase {
  REGION,
  CONFORMANCE,
  PROGRAMS,
  JAVA,
  CALLERS,
  SCENARIOS,
  PTX,
  BENCHMARK,
  UNOPTIMISED,
  SANITIZER;

  boolean suits(Vendor vendor) {
    return switch (this) {
      case CONFORMANCE, JAVA -> true;
      case PTX, BENCHMARK, SANITIZER -> vendor == Vendor.CUDA;
      default -> vendor.gpu != null;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
