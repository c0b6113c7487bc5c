package dev.gantry.ompt;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.Events;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/**
 * The C tool of one active bundle. It is loaded at once, and started when there is a program. So
 * its {@code initialize} runs on the program's thread and learns the host's number, and Gantry's
 * commands check a tool without running it.
 */
final class PackedTool {
  private final Bundle bundle;
  private final String name;
  private final Events events;
  private final Log log;
  private final @Nullable NativeFunction programCall;
  private volatile @Nullable String failure;

  // Guarded by this.
  private @Nullable AttachedTool listener;
  private boolean stopped;

  PackedTool(Bundle bundle, DeviceRegistry registry, @Nullable NativeFunction programCall) {
    this.bundle = bundle;
    this.programCall = programCall;
    name =
        "the C tool of "
            + Objects.requireNonNullElse(bundle.getSymbolicName(), bundle.getLocation());
    events = registry.events();
    log = registry.log();
  }

  void load(String entry) {
    try {
      ToolLoader loader = new ToolLoader(bundle);
      long startTool = loader.load(entry);
      Host.onceThereIsAProgram(events.programStart(), () -> start(loader, startTool));
    } catch (OffloadException cause) {
      // Under the launcher, whoever has started the bundle asks for the failure and reports it.
      fail(cause, Host.isContainer());
    }
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Finalizes the tool. Its libraries stay, as they may have threads and exit handlers. */
  synchronized void stop() {
    stopped = true;
    if (listener != null) {
      events.detach(listener);
    }
  }

  private synchronized void start(ToolLoader loader, long startTool) {
    if (stopped) {
      return;
    }
    try {
      loader.requireSymbols();
      Bridge bridge = new Bridge(programCall);
      if (bridge.start(startTool, events.programStart().hostNumber())) {
        listener =
            new AttachedTool(
                new NativeTool(bridge, events.programStart(), true), name, events, log);
        events.attach(listener);
      }
    } catch (OffloadException cause) {
      fail(cause, true);
    }
  }

  private void fail(OffloadException cause, boolean warns) {
    String line = name + " cannot be loaded: " + cause.getMessage();
    failure = line;
    if (warns) {
      log.warning(line);
    }
  }
}
