package dev.gantry.itests.lifetimes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Graph;
import dev.gantry.api.Queue;
import dev.gantry.core.device.Ledger;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A buffer is freed and refunded after its last use: no sooner, and for no other work. */
@Timeout(120)
class BufferLifetimesIT {
  private static final long MIB = 1 << 20;

  private final Rig rig = new Rig(Map.of("gantry.bundle.quota", "2M"));
  private final Device device = rig.gantryOf(1).devices().getFirst();
  private final CompletableFuture<Void> hold = new CompletableFuture<>();

  @AfterEach
  void nothingWasMisused() {
    hold.complete(null);
    device.close();
    assertEquals(List.of(), rig.gpu.misuses());
    assertEquals(0, chargedBytes());
  }

  @Test
  void everyCloserOfAQueueWaitsAndItsWorkTouchesNoOtherBuffer() throws Exception {
    Queue queue = device.newQueue();
    try (Buffer used = device.allocate(64)) {
      queue.call(hold::join).fill(used, (byte) 0x55);
    }
    Rig.Task<Object> first = Rig.start(queue::close).awaitBlocked();
    Rig.Task<Object> second = Rig.start(queue::close).awaitBlocked();
    Buffer other = device.allocate(64).write(MemorySegment.ofArray(new byte[64]));
    hold.complete(null);
    first.get();
    second.get();
    byte[] content = new byte[64];
    other.read(MemorySegment.ofArray(content));
    assertArrayEquals(new byte[64], content);
  }

  @Test
  void aBlockedQueueHoldsNoBufferThatItHasNotUsed() {
    device.newQueue().call(hold::join);
    Set<Long> blocks = new HashSet<>();
    for (int round = 0; round < 100; round++) {
      try (Buffer buffer = device.allocate(MemoryKind.SHARED, MIB)) {
        blocks.add(buffer.segment().address());
      }
    }
    assertEquals(1, blocks.size());
  }

  @Test
  void aClosedBufferCountsUntilItsWorkIsOver() {
    Queue queue = device.newQueue().call(hold::join);
    for (int count = 0; count < 2; count++) {
      try (Buffer buffer = device.allocate(MIB)) {
        queue.fill(buffer, (byte) 1);
      }
    }
    OffloadException refusal = assertThrows(OffloadException.class, () -> device.allocate(1));
    assertEquals(ErrorCode.OUT_OF_RESOURCES, refusal.code());
    assertTrue(
        refusal.getMessage().endsWith("2097152 are in closed buffers that queued work still uses"),
        refusal.getMessage());
    hold.complete(null);
    queue.finish();
    assertEquals(0, chargedBytes());
  }

  @Test
  void aProgramThatStaysWithinItsQuotaNeedNotWaitForItsQueue() {
    AtomicInteger looks = new AtomicInteger();
    rig.gpu.fillsMayRun = () -> looks.incrementAndGet() % 10 == 0;
    Queue queue = device.newQueue();
    for (int round = 0; round < 20; round++) {
      try (Buffer buffer = device.allocate(2 * MIB)) {
        queue.fill(buffer, (byte) 1);
      }
    }
    assertEquals(1, rig.gpu.allocations());
  }

  @Test
  void aHostFunctionAfterTheLastUseDoesNotHoldABuffer() {
    try (Buffer buffer = device.allocate(2 * MIB)) {
      device.newQueue().fill(buffer, (byte) 1).call(hold::join);
    }
    assertEquals(2 * MIB, device.allocate(2 * MIB).sizeBytes());
  }

  @Test
  void aBufferWaitsForEachQueueThatUsedItOnAnyDevice() {
    Device other = rig.gantryOf(2).devices().getLast();
    Queue far = other.newQueue().call(hold::join);
    Queue near = device.newQueue();
    try (Buffer buffer = device.allocate(64)) {
      near.fill(buffer, (byte) 1);
      far.copy(other.allocate(64), buffer);
    }
    near.finish();
    assertEquals(128, chargedBytes());
    hold.complete(null);
    other.close();
  }

  @Test
  void aGraphsBuffersLastUntilItsReplayIsOver() {
    Queue queue = device.newQueue().call(hold::join);
    Graph graph = device.newGraph();
    try (Buffer first = device.allocate(64);
        Buffer second = device.allocate(64)) {
      graph.fill(first, (byte) 1);
      graph.fill(second, (byte) 2);
      queue.replay(graph);
    }
    assertEquals(128, chargedBytes());
    hold.complete(null);
    queue.finish();
    assertEquals(0, chargedBytes());
  }

  @Test
  void aLostDeviceRefundsWhatItsUnfinishedWorkHeldAndFreesNothing() {
    rig.gpu.fillsMayRun = hold::isDone;
    try (Buffer buffer = device.allocate(MIB)) {
      device.newQueue().fill(buffer, (byte) 1);
    }
    rig.registry.removeDriver(rig.driver);
    assertEquals(0, chargedBytes());
    assertEquals(1, rig.gpu.allocations());
  }

  @Test
  void aGraphOfALostDeviceDoesNotRunOnItsSuccessor() {
    Graph graph = device.newGraph();
    graph.fill(device.allocate(64), (byte) 1);
    rig.registry.removeDriver(rig.driver);
    rig.install();
    Queue queue = device.newQueue();
    assertEquals(
        ErrorCode.INVALID_DEVICE,
        assertThrows(OffloadException.class, () -> queue.replay(graph)).code());
  }

  private long chargedBytes() {
    return rig.registry.ledger().holdings().stream().mapToLong(Ledger.Holding::bytes).sum();
  }
}
