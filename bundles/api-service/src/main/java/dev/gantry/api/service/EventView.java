package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.Event;
import dev.gantry.core.queue.Marker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** A marker that can be closed. */
final class EventView implements Event {
  private final Marker marker;
  private final Executor completer;
  private volatile boolean closed;

  EventView(Marker marker, Executor completer) {
    this.marker = marker;
    this.completer = completer;
  }

  static Marker markerOf(Event event) {
    EventView view = Lifetime.cast(EventView.class, event, "the event");
    if (view.closed) {
      throw new OffloadException(ErrorCode.INVALID_EVENT, "the event is closed");
    }
    return view.marker;
  }

  @Override
  public boolean isDone() {
    return markerOf(this).await(0);
  }

  @Override
  public void await() {
    markerOf(this).await(Long.MAX_VALUE);
  }

  @Override
  public boolean await(Duration limit) {
    return markerOf(this).await(Math.max(0, TimeUnit.NANOSECONDS.convert(limit)));
  }

  @Override
  public Duration elapsedSince(Event start) {
    return Duration.ofNanos(markerOf(this).nanosSince(markerOf(start)));
  }

  @Override
  public CompletableFuture<Void> completion() {
    Marker awaited = markerOf(this);
    // The second stage moves the caller's actions off the thread that later futures need.
    return CompletableFuture.runAsync(() -> awaited.await(Long.MAX_VALUE), completer)
        .whenCompleteAsync((_, _) -> {}, Thread::startVirtualThread);
  }

  @Override
  public void close() {
    closed = true;
  }
}
