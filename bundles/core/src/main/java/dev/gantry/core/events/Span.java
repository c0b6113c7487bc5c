package dev.gantry.core.events;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.observe.Stopwatch;
import dev.gantry.core.program.Command;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What all scopes do. Call {@link #begin}, and then {@link #end} whatever happens. */
public abstract class Span implements Scope {
  final Origin origin;
  private final long id;
  private @Nullable Object @Nullable [] data;
  private long startNanos;
  private long endNanos;
  private boolean failed = true;

  Span(Origin origin) {
    this.origin = origin;
    id = origin.nextId();
  }

  public abstract void begin();

  public abstract void end();

  public final void succeed() {
    failed = false;
  }

  /** Does all of it, with the work timed by the host. */
  public final void around(Runnable work) {
    begin();
    start();
    try {
      work.run();
      succeed();
    } finally {
      stop();
      end();
    }
  }

  /** Does all of it, with the command timed by the device. */
  public final void around(OpenDevice device, Command command) {
    begin();
    Stopwatch watch = new Stopwatch();
    try {
      device.runTimed(command, watch);
      succeed();
    } finally {
      startNanos = watch.startNanos();
      endNanos = watch.endNanos();
      end();
    }
  }

  @Override
  public final long id() {
    return id;
  }

  @Override
  public final ToolDevice device() {
    return origin.device;
  }

  @Override
  public final int queue() {
    return origin.queue();
  }

  @Override
  public final SourcePosition position() {
    return origin.position;
  }

  @Override
  public final long returnAddress() {
    return origin.returnAddress;
  }

  @Override
  public final long startNanos() {
    return startNanos;
  }

  @Override
  public final long endNanos() {
    return endNanos;
  }

  @Override
  public final boolean failed() {
    return failed;
  }

  @Override
  public final @Nullable Object data() {
    return data == null ? null : data[origin.told];
  }

  @Override
  public final void setData(@Nullable Object value) {
    if (data == null) {
      data = new Object[origin.listeners.length];
    }
    data[origin.told] = value;
  }

  final void tellOfPast(long start, long end) {
    startNanos = start;
    endNanos = end;
    begin();
    end();
  }

  final void start() {
    endNanos = startNanos = System.nanoTime();
  }

  final void stop() {
    endNanos = System.nanoTime();
  }

  final <E> void tell(BiConsumer<Tool, E> callback, E event) {
    for (int index = 0; index < origin.listeners.length; index++) {
      origin.told = index;
      origin.listeners[index].tell(callback, event);
    }
  }
}
