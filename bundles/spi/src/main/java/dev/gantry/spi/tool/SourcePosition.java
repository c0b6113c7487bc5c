package dev.gantry.spi.tool;

/**
 * Where a construct is written. The compiler records it when it is given {@code -g}.
 *
 * @param file the source file; flang gives the procedure instead
 * @param function the enclosing function
 * @param line counted from 1
 * @param column counted from 1
 */
public record SourcePosition(String file, String function, int line, int column) {
  /** The position of a routine's call, and of everything in a program without {@code -g}. */
  public static final SourcePosition UNKNOWN = new SourcePosition("", "", 0, 0);

  /** Tells whether the compiler recorded it. */
  public boolean isKnown() {
    return !file.isEmpty();
  }

  /** Returns {@code file:line:column}, or nothing if it is unknown. */
  @Override
  public String toString() {
    return isKnown() ? file + ":" + line + ":" + column : "";
  }
}
