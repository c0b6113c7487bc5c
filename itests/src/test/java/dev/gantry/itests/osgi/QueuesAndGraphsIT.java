package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Event;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.core.DeviceRegistry;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Queues, events and graphs of the {@link Gantry} service. */
public class QueuesAndGraphsIT extends ApiTestBase {
  @Test
  public void eventsOrderQueuesAndTellTheTime() {
    Queue first = device(0).newQueue();
    Queue second = device(1).newQueue();
    Buffer source = words(device(0), 0, 0, 0);
    Buffer copy = words(device(1), 0, 0, 0);
    CompletableFuture<Void> release = hold(first);
    Event start = first.record();
    Event end =
        first
            .launch(kernels(device(0)).kernel("pause_for").bind(Grid.SINGLE, 20_000))
            .fill(source, (byte) 1, (byte) 2)
            .record();
    CompletableFuture<Long> copied =
        second
            .waitFor(end)
            .copy(copy, source)
            .record()
            .completion()
            .thenApply(_ -> word(copy.slice(16, 8)));
    assertFalse(
        end.isDone() || end.await(Duration.ofMillis(5)) || second.isIdle() || copied.isDone());
    release.complete(null);
    assertEquals(0x0201020102010201L, copied.join());
    assertTrue(end.elapsedSince(start).toMillis() >= 20);
    fails(ErrorCode.INVALID_DEVICE, () -> second.record().elapsedSince(start));
  }

  @Test
  public void aFailedHostFunctionFailsItsQueueAndItsFutures() {
    Queue queue = device(0).newQueue();
    Event before = queue.record();
    CompletableFuture<Void> release = hold(queue);
    CompletableFuture<Void> after = queue.call(queue::finish).record().completion();
    release.complete(null);
    assertTrue(
        fails(ErrorCode.INVALID_QUEUE, queue::finish)
            .contains("cannot wait for the queue that runs it"));
    assertInstanceOf(
        OffloadException.class, assertThrows(CompletionException.class, after::join).getCause());
    assertTrue(before.isDone());
    queue.close();
    fails(ErrorCode.INVALID_QUEUE, queue::record);
    assertTrue(device(0).newQueue().isIdle());
  }

  @Test
  public void whatIsClosedStaysUntilItsQueuedWorkIsOver() {
    Queue queue = device(0).newQueue();
    Buffer result = words(device(0), 0);
    CompletableFuture<Void> release = hold(queue);
    try (Program program = kernels(device(0));
        Buffer temporary = words(device(0), 6)) {
      queue
          .launch(program.kernel("increment").bind(Grid.SINGLE, temporary))
          .copy(result, temporary);
    }
    Buffer bystander = words(device(0), 100);
    release.complete(null);
    queue.finish();
    assertEquals(List.of(7L, 100L), List.of(word(result), word(bystander)));
  }

  @Test
  public void aQueueThatNobodyWaitsOnStaysBounded() throws InterruptedException {
    Queue queue = device(0).newQueue();
    CompletableFuture<Void> release = hold(queue);
    AtomicInteger submitted = new AtomicInteger();
    Thread counter =
        Thread.ofPlatform()
            .start(
                () ->
                    IntStream.range(0, 200_000)
                        .forEach(
                            _ -> {
                              queue.call(() -> {});
                              submitted.incrementAndGet();
                            }));
    while (counter.getState() != Thread.State.TIMED_WAITING && counter.isAlive()) {
      Thread.onSpinWait();
    }
    assertTrue(submitted.get() < 50_000, submitted + " commands are waiting");
    release.complete(null);

    counter.join();
    for (int round = 0; round < 1000; round++) {
      try (Buffer large = device(0).allocate(1L << 20)) {
        queue.fill(large.slice(0, 1), (byte) 1);
      }
    }
    queue.finish();
    String held =
        context
            .getService(context.getServiceReference(DeviceRegistry.class))
            .slots()
            .getFirst()
            .holdingsEverywhere();
    assertEquals("1 queue", held);
  }

  @Test
  public void virtualThreadsShareEverything() {
    Queue queue = device(0).newQueue();
    Buffer count = words(device(0), 0);
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.of(2, 1), count);
    IntStream.range(0, 500)
        .mapToObj(
            _ ->
                CompletableFuture.runAsync(
                    () -> {
                      for (int round = 0; round < 10; round++) {
                        launch.run();
                        queue.launch(launch).record().await();
                      }
                    },
                    Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);
    assertEquals(500 * 10 * 4, word(count));
  }

  @Test
  public void independentNodesRunAtTheSameTime() {
    Buffer met = words(device(0), 0);
    Buffer arrived = words(device(0), 0);
    Graph graph = device(0).newGraph();
    for (int side = 0; side < 2; side++) {
      graph.launch(
          kernels(device(0)).kernel("meet").bind(Grid.SINGLE, arrived, met.slice(4L * side, 4)));
    }
    device(0).newQueue().replay(graph).finish();
    assertEquals(device(0).info().computeUnits() > 1 ? 0x1_00000001L : 0x1_00000000L, word(met));
  }

  /** Each node changes its own cell from that of a dependence, so any missed dependence shows. */
  @Test
  public void randomGraphsGiveWhatRunningInOrderGives() {
    Kernel mix = kernels(device(0)).kernel("mix");
    Queue queue = device(0).newQueue();
    Random random = new Random(4);
    for (int size : List.of(0, 1, 5, 30, 30, 200, 700)) {
      long[] expected = new long[size + 1];
      Buffer cells = words(device(0), expected);
      int[] sources =
          IntStream.range(0, size)
              .map(node -> node == 0 || random.nextInt(5) == 0 ? size : random.nextInt(node))
              .toArray();
      try (Graph graph = device(0).newGraph()) {
        List<Graph.Node> nodes = new ArrayList<>();
        for (int node = 0; node < size; node++) {
          Graph.Node[] after =
              sources[node] == size
                  ? new Graph.Node[0]
                  : new Graph.Node[] {nodes.get(random.nextInt(node)), nodes.get(sources[node])};
          nodes.add(
              graph.launch(
                  mix.bind(
                      Grid.SINGLE, cells.slice(8L * node, 8), cells.slice(8L * sources[node], 8)),
                  after));
        }
        for (int replay = 0; replay < 50; replay++) {
          queue.replay(graph);
          IntStream.range(0, size)
              .forEach(node -> expected[node] = expected[node] * 31 + expected[sources[node]] + 1);
        }
        fails(ErrorCode.INVALID_ARGUMENT, () -> graph.fill(cells, (byte) 0));
      }
      queue.finish();
      long[] actual = new long[size + 1];
      cells.read(MemorySegment.ofArray(actual));
      assertArrayEquals(expected, actual);
    }
  }
}
