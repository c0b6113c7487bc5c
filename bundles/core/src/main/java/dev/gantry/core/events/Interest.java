package dev.gantry.core.events;

import dev.gantry.spi.tool.Tool;

/** How much a tool wants to see. Each includes those before it. */
public enum Interest {
  OPENMP,
  /** The kernels, copies and fills of the Java API and of liboffload. */
  COMMANDS,
  /** Their allocations, frees and images. */
  ALL_WORK;

  public static Interest of(Tool tool) {
    if (tool.watchesAllWork()) {
      return ALL_WORK;
    }
    return tool.watchesJava() ? COMMANDS : OPENMP;
  }

  boolean covers(Interest other) {
    return compareTo(other) >= 0;
  }
}
