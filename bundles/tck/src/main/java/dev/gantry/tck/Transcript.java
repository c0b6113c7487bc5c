package dev.gantry.tck;

import dev.gantry.spi.log.Log;
import dev.gantry.spi.tool.Reports;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Stands for the runtime's services {@link Log} and {@link Reports} in a test, and keeps what a
 * plugin writes. Any thread may call it.
 */
public final class Transcript implements Log, Reports {
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  /** Makes an empty one. */
  public Transcript() {}

  /**
   * Returns the lines so far, the oldest first. Each starts with its tool's name or its level, and
   * a colon.
   */
  public List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public void print(String toolName, String line) {
    lines.add(toolName + ": " + line);
  }

  /** Returns the exact size, such as {@code 1536 B}. */
  @Override
  public String bytes(long sizeBytes) {
    return sizeBytes + " B";
  }

  /** Returns the exact time, such as {@code 1200 ns}. */
  @Override
  public String time(long nanos) {
    return nanos + " ns";
  }

  @Override
  public void error(String message) {
    print("error", message);
  }

  @Override
  public void warning(String message) {
    print("warning", message);
  }

  @Override
  public void info(String message) {
    print("info", message);
  }

  @Override
  public void debug(String message) {
    print("debug", message);
  }

  /** Returns true, so that a test also runs the code that builds such messages. */
  @Override
  public boolean isDebugEnabled() {
    return true;
  }
}
