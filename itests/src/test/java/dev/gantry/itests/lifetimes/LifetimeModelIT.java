package dev.gantry.itests.lifetimes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Event;
import dev.gantry.api.Gantry;
import dev.gantry.api.Graph;
import dev.gantry.api.Queue;
import dev.gantry.itests.Sample;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Threads share buffers, queues and events, and use, wait for and close them at random, while an
 * operator updates and stops the driver. Whatever the order: work touches only its own live memory,
 * no ended stream or device is called, nothing hangs, and all is given back in the end.
 */
@Timeout(300)
class LifetimeModelIT {
  private static final int THREADS = 4;
  private static final int STEPS = 4000;
  private static final int KEPT = 6;

  /** What using a closed object or a lost device gives. */
  private static final Set<ErrorCode> EXPECTED =
      Set.of(ErrorCode.INVALID_NULL_HANDLE, ErrorCode.INVALID_QUEUE, ErrorCode.INVALID_DEVICE);

  // With no idle memory, a large buffer goes back to the driver as soon as it is free.
  private final Rig rig = new Rig(Map.of("gantry.pool.limit", "0"));
  private final Gantry gantry = rig.gantryOf(1);
  private final AtomicReferenceArray<Buffer> buffers = new AtomicReferenceArray<>(KEPT);
  private final AtomicReferenceArray<Queue> queues = new AtomicReferenceArray<>(KEPT);
  private final AtomicReferenceArray<Event> events = new AtomicReferenceArray<>(KEPT);
  private final AtomicInteger succeeded = new AtomicInteger();

  static Stream<Arguments> runs() {
    return IntStream.range(0, Sample.count(40))
        .mapToObj(run -> Arguments.of(Sample.SEED + run, run % 2 == 1));
  }

  @ParameterizedTest(name = "seed {0}, forced stops {1}")
  @MethodSource("runs")
  void holdsInAnyOrder(long seed, boolean withStops) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    SplittableRandom pace = random.split();
    rig.gpu.fillsMayRun = () -> pace.nextInt(4) == 0;
    List<Rig.Task<Object>> users = new ArrayList<>();
    for (int thread = 0; thread < THREADS; thread++) {
      SplittableRandom own = random.split();
      users.add(Rig.start(() -> work(own)));
    }
    // The operator acts by the users' progress, so that a slow machine sees as many changes.
    for (int next = 0; !users.stream().allMatch(user -> user.result().isDone()); ) {
      if (succeeded.get() >= next) {
        operate(random, withStops);
        next = succeeded.get() + 200;
      }
      Thread.sleep(1);
    }
    for (Rig.Task<Object> user : users) {
      user.get();
    }

    gantry.close();
    assertEquals(List.of(), rig.registry.ledger().holdings());
    rig.registry.changes().remove(rig.bundle);
    assertEquals(List.of(), rig.gpu.misuses());
    // A forced stop may leave memory and streams behind on purpose.
    if (!withStops) {
      assertEquals(List.of(0, 0), List.of(rig.gpu.allocations(), rig.gpu.openStreams()));
    }
  }

  private void operate(SplittableRandom random, boolean withStops) {
    if (withStops && random.nextInt(4) == 0) {
      rig.registry.removeDriver(rig.driver);
      rig.install();
    } else {
      rig.update();
    }
  }

  /** Only the steps that are not refused count. */
  private void work(SplittableRandom random) {
    while (succeeded.get() < STEPS) {
      tryStep(random);
    }
  }

  private void tryStep(SplittableRandom random) {
    try {
      List<Device> devices = gantry.devices();
      if (!devices.isEmpty()) {
        // Mostly the first, so that most pairs of a queue and a buffer fit.
        step(random, random.nextInt(8) == 0 ? devices.getLast() : devices.getFirst());
        succeeded.incrementAndGet();
      }
    } catch (OffloadException failure) {
      if (!EXPECTED.contains(failure.code())) {
        throw failure;
      }
    }
  }

  private void step(SplittableRandom random, Device device) {
    int place = random.nextInt(KEPT);
    Queue queue = queues.get(random.nextInt(KEPT));
    Buffer buffer = buffers.get(random.nextInt(KEPT));
    Event event = events.get(random.nextInt(KEPT));
    long sizeBytes = random.nextBoolean() ? 64 : 256 << 10;
    int choice = queue == null ? 0 : buffer == null ? 1 : event == null ? 3 : random.nextInt(14);
    switch (choice) {
      case 0 -> {
        Priority priority = random.nextBoolean() ? Priority.NORMAL : Priority.HIGH;
        Queue old = queues.getAndSet(place, device.newQueue(priority));
        if (old != null) {
          old.close();
        }
      }
      case 1, 2 -> {
        Buffer old = buffers.getAndSet(place, device.allocate(sizeBytes));
        if (old != null) {
          old.close();
        }
      }
      case 3 -> events.set(place, queue.record());
      case 4 -> event.await(Duration.ofNanos(random.nextInt(200_000)));
      case 5 -> queue.waitFor(event);
      case 6 -> queue.call(() -> device.allocate(sizeBytes).close());
      case 7 -> queue.finish();
      case 8 -> watchAnUnusedBuffer(device, sizeBytes, queue);
      case 9 -> replay(queue, buffer);
      case 10 -> {
        if (random.nextInt(4) == 0) {
          queue.close();
        }
      }
      default -> queue.fill(buffer, (byte) 1);
    }
  }

  /** If its block was freed too soon, the last owner's work comes to light here. */
  private void watchAnUnusedBuffer(Device device, long sizeBytes, Queue queue) {
    try (Buffer unused = device.allocate(sizeBytes);
        Buffer copy = device.allocate(sizeBytes)) {
      byte[] content = new byte[64];
      unused.write(MemorySegment.ofArray(content));
      queue.copy(copy, unused).finish();
      unused.read(MemorySegment.ofArray(content));
      assertArrayEquals(new byte[64], content);
    }
  }

  private static void replay(Queue queue, Buffer buffer) {
    try (Graph graph = queue.device().newGraph()) {
      graph.fill(buffer.slice(0, 32), (byte) 2);
      graph.fill(buffer.slice(32, 32), (byte) 3);
      queue.replay(graph);
    }
  }
}
