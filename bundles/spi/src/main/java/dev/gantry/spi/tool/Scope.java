package dev.gantry.spi.tool;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Something with a begin and an end, at both of which a tool gets the same object.
 *
 * <p>Times are on the scale of {@link System#nanoTime}, and final at the end. Those of kernels,
 * copies and fills come from the device's clock. On one queue they never run backwards.
 */
@ProviderType
public interface Scope {
  /** Returns a number above 0 that no other scope in this process has. */
  long id();

  /** Returns the device that does the work. */
  ToolDevice device();

  /** Returns the queue's number. Each thread has one, as has each queue of the other APIs. */
  int queue();

  /** Returns where the construct is written. */
  SourcePosition position();

  /** Returns where the call into the runtime returns to in the program, or 0. */
  long returnAddress();

  /** Returns when the work started. */
  long startNanos();

  /** Returns when the work ended. */
  long endNanos();

  /** Tells, at the end, whether the work failed. */
  boolean failed();

  /** Returns what the calling tool has stored here. Use it only inside a callback. */
  @Nullable Object data();

  /** Stores something that only the calling tool gets back. Use it only inside a callback. */
  void setData(@Nullable Object data);
}
