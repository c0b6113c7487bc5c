package dev.gantry.tool.check;

import dev.gantry.spi.tool.SourcePosition;

/**
 * One line of the report.
 *
 * @param title its kind
 * @param name the variable, or nothing
 * @param text all that follows the position
 */
record Finding(boolean isBug, String title, SourcePosition position, String name, String text) {
  /** Returns a kind as suppressions and SARIF write it. */
  static String idOf(String title) {
    return title.replace(' ', '-');
  }
}
