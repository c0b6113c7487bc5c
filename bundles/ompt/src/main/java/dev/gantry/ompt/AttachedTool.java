package dev.gantry.ompt;

import dev.gantry.core.concurrent.Gate;
import dev.gantry.core.events.Events;
import dev.gantry.core.events.Interest;
import dev.gantry.core.events.Listener;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.tool.Tool;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a tool's failures from the program, and the program's threads from a tool that is going.
 */
final class AttachedTool implements Listener {
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(2);

  private final String name;
  private final Events events;
  private final Log log;
  private final Gate gate = new Gate();
  private final long marginBytes;
  private final Interest interest;

  /** Null once it has thrown or finished, so that a running construct does not keep its classes. */
  private final AtomicReference<@Nullable Tool> tool;

  AttachedTool(Tool tool, String name, Events events, Log log) {
    this.tool = new AtomicReference<>(tool);
    this.name = name;
    this.events = events;
    this.log = log;
    long[] asked = {0};
    call((asking, result) -> result[0] = asking.marginBytes(), asked);
    marginBytes = Math.max(asked[0], 0);
    Interest[] wanted = {Interest.OPENMP};
    call((asking, result) -> result[0] = Interest.of(asking), wanted);
    interest = wanted[0];
  }

  @Override
  public <E> void tell(BiConsumer<Tool, E> callback, E event) {
    if (gate.tryEnter()) {
      try {
        call(callback, event);
      } finally {
        gate.leave();
      }
    }
  }

  @Override
  public long marginBytes() {
    return marginBytes;
  }

  @Override
  public Interest interest() {
    return interest;
  }

  @Override
  public void dismiss(Consumer<Tool> lastWords) {
    if (!gate.shut(CLOSE_LIMIT)) {
      log.warning(name + " is detached while one of its callbacks is still running");
    }
    call((leaving, words) -> words.accept(leaving), lastWords);
    tool.set(null);
  }

  private <E> void call(BiConsumer<Tool, E> callback, E event) {
    Tool current = tool.get();
    try {
      if (current != null) {
        callback.accept(current, event);
      }
    } catch (Throwable thrown) {
      if (tool.getAndSet(null) != null) {
        log.warning(name + " threw " + thrown + where(thrown) + ", and is dropped");
      }
      events.drop(this);
    }
  }

  private static String where(Throwable thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    return frames.length == 0 ? "" : " at " + frames[0];
  }
}
