package dev.gantry.api.service;

import dev.gantry.Priority;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Event;
import dev.gantry.api.Graph;
import dev.gantry.api.Launch;
import dev.gantry.api.Queue;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Span;
import dev.gantry.core.queue.Marker;
import dev.gantry.core.queue.PatternFill;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.Interop;
import dev.gantry.spi.tool.DataOperation;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Checks submissions, and keeps what they use open until they are in the queue. */
final class QueueView implements Queue {
  private final DeviceView view;
  private final OpenDevice device;
  private final WorkQueue queue;
  private final Lifetime lifetime;
  private final ApiWork watched;

  /** Waits for the events that have futures, in order, on at most one thread. */
  private final Executor completer =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().name("gantry-completion").daemon().factory());

  QueueView(DeviceView view, Priority priority) {
    this.view = view;
    device = view.opened();
    WorkQueue opened = device.queues().newQueue(priority, view.tenant);
    queue = opened;
    watched = ApiWork.ofQueue(view.events);
    lifetime = view.lifetimeOn(device).own("the queue", opened::close);
  }

  @Override
  public Device device() {
    return view;
  }

  @Override
  public long nativeHandle() {
    AtomicLong handle = new AtomicLong();
    queue.withQueue(
        own -> {
          Interop interop = view.interopOf(device);
          handle.set(interop.queueHandle(interop.foreignRuntimes().getFirst(), own));
        });
    return handle.get();
  }

  @Override
  public Queue copy(Buffer destination, Buffer source) {
    BufferView to = BufferView.of(destination);
    BufferView from = BufferView.of(source);
    Copy copy = to.copyOf(from);
    submit(
        watched.copy(view.slot, copy),
        new Lifetime[] {to.lifetime, from.lifetime},
        () -> copy.submitTo(queue, view.slot));
    return this;
  }

  @Override
  public Queue fill(Buffer destination, byte... pattern) {
    BufferView to = BufferView.of(destination);
    view.requireOwn(to.device(), "the buffer");
    submit(
        watched.operation(view.slot, DataOperation.Kind.FILL, to.address, to.sizeBytes()),
        new Lifetime[] {to.lifetime},
        () -> PatternFill.submit(queue, to.address, pattern, to.sizeBytes()));
    return this;
  }

  @Override
  public Queue launch(Launch launch) {
    BoundLaunch bound = BoundLaunch.on(view, launch);
    submit(bound.spanIn(watched), bound.uses, () -> queue.submit(bound));
    return this;
  }

  @Override
  public Queue call(Runnable function) {
    queue.callHost(Lifetime.cast(Runnable.class, function, "the function"));
    return this;
  }

  @Override
  public Queue replay(Graph graph) {
    GraphView replayed = Lifetime.cast(GraphView.class, graph, "the graph");
    watched.submit(watched.graph(view.slot), queue, () -> replayed.replay(view, queue));
    return this;
  }

  @Override
  public Queue waitFor(Event event) {
    lifetime.requireOpen();
    EventView.markerOf(event).holdBack(queue);
    return this;
  }

  @Override
  public Event record() {
    return new EventView(new Marker(queue), completer);
  }

  @Override
  public boolean isIdle() {
    return queue.isIdle();
  }

  @Override
  public void finish() {
    queue.finish();
  }

  @Override
  public void close() {
    queue.close();
    lifetime.close();
  }

  private void submit(@Nullable Span span, Lifetime[] uses, Runnable submission) {
    Lifetime.using(
        uses,
        () -> {
          try {
            watched.submit(span, queue, submission);
          } finally {
            for (Lifetime used : uses) {
              used.queued.note(queue);
            }
          }
        });
  }
}
