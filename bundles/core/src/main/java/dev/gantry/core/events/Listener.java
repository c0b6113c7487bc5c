package dev.gantry.core.events;

import dev.gantry.spi.tool.Tool;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** An attached tool. Nothing here throws. */
public interface Listener {
  <E> void tell(BiConsumer<Tool, E> callback, E event);

  long marginBytes();

  Interest interest();

  /** Waits for the callbacks that are running, and makes the last ones. */
  void dismiss(Consumer<Tool> lastWords);
}
