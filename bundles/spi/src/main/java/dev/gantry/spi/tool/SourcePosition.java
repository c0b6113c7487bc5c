package dev.gantry.spi.tool;

/**
 * Where a construct is written. The compiler records it when it is given {@code -g}; otherwise only
 * a target region's function and line are known.
 *
 * @param file the source file, or the function where the compiler gives none, as flang does not
 * @param function the enclosing function
 * @param line counted from 1
 * @param column counted from 1, or 0 if it is unknown
 */
public record SourcePosition(String file, String function, int line, int column) {
  /** The position of a routine's call, and of data directives in a program without {@code -g}. */
  public static final SourcePosition UNKNOWN = new SourcePosition("", "", 0, 0);

  /** Tells whether the compiler recorded it. */
  public boolean isKnown() {
    return !file.isEmpty();
  }

  /** Returns {@code file:line:column}, or nothing if it is unknown. */
  @Override
  public String toString() {
    return isKnown() ? file + ":" + line + (column > 0 ? ":" + column : "") : "";
  }
}
