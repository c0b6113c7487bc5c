package dev.gantry.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.Priority;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Queue;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.Timing;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The contract of each optional ability. A check is skipped where the device lacks the ability. */
final class ExtensionChecks {
  static final int PAGE_BYTES = 4096;
  private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final DriverConformance test;

  ExtensionChecks(DriverConformance test) {
    this.test = test;
  }

  /** Returns an ability of a device, or skips the test. */
  static <T> T require(Device device, Class<T> type) {
    Optional<T> found = device.extension(type);
    assumeTrue(found.isPresent(), "the device has no " + type.getSimpleName());
    return found.orElseThrow();
  }

  void immediate() {
    Immediate immediate = require(test.device(), Immediate.class);
    long address = test.allocate(MemoryKind.DEVICE, 2);
    MemorySegment host = test.hostMemory(2);
    fillAndSpread(immediate, address);
    immediate.copyToHost(host.address(), address, 2);
    assertArrayEquals(new byte[] {3, 3}, host.toArray(ValueLayout.JAVA_BYTE));
  }

  void batching() {
    Batching batching = require(test.device(), Batching.class);
    Queue queue = test.queue();
    long address = test.allocate(MemoryKind.DEVICE, 2);
    Batching.Batch batch =
        test.closeLater(batching.record(commands -> fillAndSpread(commands, address)));
    for (int replay = 0; replay < 2; replay++) {
      queue.fill(address, (byte) 0, 2);
      batch.submitTo(queue);
      assertArrayEquals(
          new byte[] {3, 3}, test.read(queue, address, 2).toArray(ValueLayout.JAVA_BYTE));
    }
  }

  void timing() {
    Timing timing = require(test.device(), Timing.class);
    Queue queue = test.queue();
    long address = test.allocate(MemoryKind.DEVICE, 1 << 20);
    List<Long> times = new CopyOnWriteArrayList<>();
    for (int stamps = 0; stamps < 3; stamps++) {
      timing.stamp(queue, times::add);
      queue.fill(address, (byte) 1, 1 << 20);
    }
    DriverConformance.finish(queue);
    assertEquals(3, times.size());
    assertEquals(times.stream().sorted().toList(), times);
  }

  void pinning() {
    Pinning pinning = require(test.device(), Pinning.class);
    Queue queue = test.queue();
    long address = test.allocate(MemoryKind.DEVICE, PAGE_BYTES);
    MemorySegment page = test.hostPage();
    // The second round shows that unpinning has undone the first.
    for (byte value = 1; value <= 2; value++) {
      assertNotEquals(0, pinning.pin(page.address(), PAGE_BYTES));
      try {
        queue.copyToDevice(address, page.fill(value).address(), PAGE_BYTES);
        assertEquals(-1, test.read(queue, address, PAGE_BYTES).mismatch(page));
      } finally {
        pinning.unpin(page.address(), PAGE_BYTES);
      }
    }
  }

  void peerCopy() {
    PeerCopy peerCopy = require(test.device(), PeerCopy.class);
    List<DeviceInfo> devices = test.driver().devices();
    assumeTrue(devices.size() > 1, "the driver has only one device");
    DeviceInfo peerInfo = devices.getLast();
    Device peer = test.closeLater(test.driver().open(peerInfo));
    assumeTrue(peerCopy.connect(peerInfo), "the first and the last device are not connected");
    long far = peer.allocate(MemoryKind.DEVICE, 1, 16);
    test.closeLater(() -> peer.free(MemoryKind.DEVICE, far, 1));
    long near = test.allocate(MemoryKind.DEVICE, 2);
    Queue queue = test.queue();
    Queue peerQueue = test.closeLater(peer.createQueue());
    queue.fill(near, (byte) 6, 1);
    queue.copyBetween(peerInfo, far, test.info(), near, 1);
    DriverConformance.finish(queue);
    assertEquals(6, firstByte(peerQueue, far));
    peerQueue.fill(far, (byte) 7, 1);
    DriverConformance.finish(peerQueue);
    queue.copyBetween(test.info(), near + 1, peerInfo, far, 1);
    assertEquals(7, firstByte(queue, near + 1));
  }

  void priorities() {
    Priorities priorities = require(test.device(), Priorities.class);
    Queue usual = test.queue();
    long address = test.allocate(MemoryKind.DEVICE, 2);
    byte value = 0;
    for (Priority priority : Priority.values()) {
      Queue special = test.closeLater(priorities.createQueue(priority));
      usual.fill(address, ++value, 1);
      special.waitFor(usual, usual.mark());
      special.copyOnDevice(address + 1, address, 1);
      assertEquals(value, firstByte(special, address + 1), priority.toString());
    }
  }

  void interop() {
    Interop interop = require(test.device(), Interop.class);
    List<Interop.ForeignRuntime> runtimes = interop.foreignRuntimes();
    assertFalse(runtimes.isEmpty());
    assertEquals(
        runtimes.size(), runtimes.stream().map(Interop.ForeignRuntime::id).distinct().count());
    long address = test.allocate(MemoryKind.DEVICE, 1);
    for (Interop.ForeignRuntime runtime : runtimes) {
      assertTrue(runtime.id() > 0 && !runtime.name().isBlank(), runtime.toString());
      Queue queue = test.queue();
      assertEquals(interop.queueHandle(runtime, queue), interop.queueHandle(runtime, queue));
      queue.fill(address, (byte) runtime.id(), 1);
      assertEquals((byte) runtime.id(), firstByte(queue, address));
    }
  }

  void handover() {
    Handover to = require(test.device(), Handover.class);
    Device old = test.driver().open(test.info());
    Handover from = old.extension(Handover.class).orElseThrow();
    assertEquals(from.format(), to.format());
    long onDevice = old.allocate(MemoryKind.DEVICE, PAGE_BYTES, 256);
    long pinned = old.allocate(MemoryKind.PINNED, PAGE_BYTES, 256);
    MemorySegment page = test.hostPage().fill((byte) 9);
    old.extension(Pinning.class).ifPresent(pinning -> pinning.pin(page.address(), PAGE_BYTES));
    try (Queue queue = old.createQueue()) {
      queue.copyToDevice(onDevice, page.address(), PAGE_BYTES);
      DriverConformance.finish(queue);
    }
    from.abandon();

    Device next = test.device();
    Queue queue = test.queue();
    queue.copyToHost(pinned, onDevice, PAGE_BYTES);
    DriverConformance.finish(queue);
    assertEquals(-1, NativeMemory.segment(pinned, PAGE_BYTES).mismatch(page));
    next.extension(Pinning.class).ifPresent(pinning -> pinning.unpin(page.address(), PAGE_BYTES));
    next.free(MemoryKind.PINNED, pinned, PAGE_BYTES);
    next.free(MemoryKind.DEVICE, onDevice, PAGE_BYTES);
  }

  void posting() {
    RemoteAccess remote = require(test.device(), RemoteAccess.class);
    long address = test.allocate(MemoryKind.DEVICE, 1);
    MemorySegment host = test.hostMemory(1).fill((byte) 8);
    remote.post(address, host.address(), 1);
    host.fill((byte) 0);
    assertEquals(8, firstByte(test.queue(), address));
  }

  void mirroring() {
    RemoteAccess remote = require(test.device(), RemoteAccess.class);
    // One port: the two flags, a part for each side, and a spare word.
    int hostFlag = 64;
    int toDevice = 192;
    int spare = 256;
    RemoteAccess.Layout layout =
        new RemoteAccess.Layout(
            PAGE_BYTES,
            1,
            0,
            hostFlag,
            List.of(new RemoteAccess.Part(128, Long.BYTES)),
            List.of(new RemoteAccess.Part(toDevice, Long.BYTES)));
    long block = test.allocate(MemoryKind.PINNED, PAGE_BYTES);
    NativeMemory.segment(block, PAGE_BYTES).fill((byte) 0);
    RemoteAccess.Mirror mirror = test.closeLater(remote.mirror(block, layout));
    Queue queue = test.queue();
    long far = mirror.deviceAddress();
    assertEquals(-1, test.read(queue, far, PAGE_BYTES).mismatch(test.hostMemory(PAGE_BYTES)));
    mirror.write(spare, 5);
    awaitByte(queue, far + spare, 5);
    NativeMemory.putLong(block + toDevice, 4);
    VarHandle.releaseFence();
    NativeMemory.putInt(block + hostFlag, 1);
    awaitByte(queue, far + hostFlag, 1);
    assertEquals(4, firstByte(queue, far + toDevice));
  }

  private void awaitByte(Queue queue, long address, int wanted) {
    long start = System.nanoTime();
    while (firstByte(queue, address) != wanted) {
      assertTrue(System.nanoTime() - start < WAIT_NANOS, "the write did not reach the mirror");
    }
  }

  private byte firstByte(Queue queue, long address) {
    return test.read(queue, address, 1).get(ValueLayout.JAVA_BYTE, 0);
  }

  private static void fillAndSpread(Commands commands, long address) {
    commands.fill(address, (byte) 3, 1);
    commands.copyOnDevice(address + 1, address, 1);
  }
}
