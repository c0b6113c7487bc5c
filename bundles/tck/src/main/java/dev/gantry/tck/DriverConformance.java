package dev.gantry.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The contract of memory and queues, on a driver's first device. A driver that runs code extends
 * {@link KernelConformance} instead. Each of the nine extensions has a test, which is skipped if
 * the device lacks it.
 */
@Timeout(120)
public abstract class DriverConformance {
  private static final long WAIT_SECONDS = 30;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Arena hostArena = Arena.ofAuto();

  @SuppressWarnings("this-escape") // It calls nothing until a test runs.
  private final ExtensionChecks extensions = new ExtensionChecks(this);

  private @Nullable Driver driver;
  private @Nullable Device device;

  /** Returns the driver. It is asked once for each test. */
  protected abstract Driver newDriver();

  protected final Driver driver() {
    if (driver == null) {
      driver = newDriver();
    }
    return driver;
  }

  protected final DeviceInfo info() {
    return driver().devices().getFirst();
  }

  protected final Device device() {
    if (device == null) {
      device = closeLater(driver().open(info()));
    }
    return device;
  }

  /** Has something closed after the test, the newest first. */
  protected final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  protected final Queue queue() {
    return closeLater(device().createQueue());
  }

  protected final long allocate(MemoryKind kind, long sizeBytes) {
    long address = device().allocate(kind, sizeBytes, 256);
    opened.push(() -> device().free(kind, address, sizeBytes));
    return address;
  }

  protected final MemorySegment hostMemory(long sizeBytes) {
    return hostArena.allocate(sizeBytes, Long.BYTES);
  }

  /** Returns a whole page, which lives as long as the test. */
  final MemorySegment hostPage() {
    return hostArena.allocate(ExtensionChecks.PAGE_BYTES, ExtensionChecks.PAGE_BYTES);
  }

  protected static void finish(Queue queue) {
    assertTrue(
        queue.await(queue.mark(), TimeUnit.SECONDS.toNanos(WAIT_SECONDS)),
        "the queue did not finish");
  }

  /** Finishes a queue, and returns the content of device memory. */
  protected final MemorySegment read(Queue queue, long address, long sizeBytes) {
    MemorySegment host = hostMemory(sizeBytes);
    queue.copyToHost(host.address(), address, sizeBytes);
    finish(queue);
    return host;
  }

  private static void pause(long millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  private boolean isRemote() {
    return info().property(DeviceProperty.REMOTE) != 0;
  }

  @AfterEach
  final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @Test
  final void listsTheSameDistinctDevicesEachTime() {
    List<DeviceInfo> devices = driver().devices();
    assertEquals(devices, driver().devices());
    assertEquals(
        IntStream.range(0, devices.size()).boxed().toList(),
        devices.stream().map(DeviceInfo::index).toList());
    assertEquals(devices.size(), devices.stream().map(DeviceInfo::uid).distinct().count());
    assertTrue(info().memoryBytes() > 0 && info().computeUnits() > 0 && !info().name().isBlank());
  }

  @Test
  final void acceptsNoImageOfAnotherTarget() {
    assertFalse(
        driver().accepts(info(), new DeviceImage("nonesuch-unknown-unknown", "", hostMemory(64))));
  }

  @Test
  final void alignsEveryKindOfMemory() {
    for (MemoryKind kind :
        isRemote() ? List.of(MemoryKind.DEVICE, MemoryKind.PINNED) : List.of(MemoryKind.values())) {
      for (long alignment : List.of(16L, 4096L, 256L << 10)) {
        long address = device().allocate(kind, 100, alignment);
        device().free(kind, address, 100);
        assertTrue(
            address != 0 && address % alignment == 0,
            kind + " memory is not aligned to " + alignment);
      }
    }
  }

  @Test
  final void anAllocationThatCannotFitIsOutOfResources() {
    assertEquals(
        ErrorCode.OUT_OF_RESOURCES,
        assertThrows(
                OffloadException.class, () -> device().allocate(MemoryKind.DEVICE, 1L << 56, 16))
            .code());
  }

  @Test
  final void copiesAnySizeAtAnyOffset() {
    Queue queue = queue();
    for (int size : List.of(1, 7, 4096, (9 << 20) + 3, (37 << 20) + 5)) {
      byte[] bytes = new byte[size];
      new Random(size).nextBytes(bytes);
      MemorySegment source = hostMemory(size).copyFrom(MemorySegment.ofArray(bytes));
      long first = allocate(MemoryKind.DEVICE, size + 1L);
      long second = allocate(MemoryKind.DEVICE, size + 3L);
      queue.copyToDevice(first + 1, source.address(), size);
      queue.copyOnDevice(second + 3, first + 1, size);
      assertEquals(-1, read(queue, second + 3, size).mismatch(source));
    }
  }

  @Test
  final void fillsExactlyItsRange() {
    Queue queue = queue();
    long address = allocate(MemoryKind.DEVICE, 5);
    queue.fill(address, (byte) 1, 5);
    queue.fill(address + 1, (byte) -2, 3);
    assertArrayEquals(
        new byte[] {1, -2, -2, -2, 1}, read(queue, address, 5).toArray(ValueLayout.JAVA_BYTE));
  }

  @Test
  final void theHostUsesPinnedAndSharedMemoryDirectly() {
    Queue queue = queue();
    long pinned = allocate(MemoryKind.PINNED, 8);
    NativeMemory.putLong(pinned, 42);
    if (isRemote()) {
      assertEquals(
          ErrorCode.UNSUPPORTED,
          assertThrows(OffloadException.class, () -> allocate(MemoryKind.SHARED, 8)).code());
      assertEquals(42, read(queue, pinned, 8).get(ValueLayout.JAVA_LONG, 0));
      return;
    }
    long shared = allocate(MemoryKind.SHARED, 8);
    queue.copyToDevice(shared, pinned, 8);
    finish(queue);
    assertEquals(42, NativeMemory.getLong(shared));
  }

  @Test
  final void aHostFunctionHoldsBackItsQueueAndThoseThatWaitForIt() {
    Queue first = queue();
    Queue second = queue();
    long address = allocate(MemoryKind.DEVICE, 1);
    CompletableFuture<Boolean> release =
        new CompletableFuture<Boolean>().completeOnTimeout(false, WAIT_SECONDS, TimeUnit.SECONDS);
    long before = first.mark();
    first.callHost(() -> assertTrue(release.join()));
    first.fill(address, (byte) 5, 1);
    long after = first.mark();
    second.waitFor(first, after);
    assertTrue(after > before);
    assertFalse(first.await(after, 0));
    assertFalse(second.await(second.mark(), TimeUnit.MILLISECONDS.toNanos(20)));
    release.complete(true);
    assertEquals(5, read(second, address, 1).get(ValueLayout.JAVA_BYTE, 0));
  }

  @Test
  final void aQueueStaysFailedAndRunsNothingMore() {
    Queue queue = queue();
    AtomicBoolean ran = new AtomicBoolean();
    queue.callHost(
        () -> {
          throw new OffloadException(ErrorCode.INVALID_VALUE, "planned");
        });
    queue.callHost(() -> ran.set(true));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertEquals(
          ErrorCode.INVALID_VALUE,
          assertThrows(OffloadException.class, () -> finish(queue)).code());
    }
    assertFalse(ran.get());
  }

  @Test
  final void aClosedQueueTouchesNoMemory() {
    long address = allocate(MemoryKind.DEVICE, Long.BYTES);
    long pinned = allocate(MemoryKind.PINNED, Long.BYTES);
    for (long holdMillis : List.of(0L, 30L)) {
      try (Queue closing = device().createQueue()) {
        if (holdMillis > 0) {
          closing.callHost(() -> pause(holdMillis));
        }
        closing.fill(address, (byte) 1, Long.BYTES);
        closing.copyToHost(pinned, address, Long.BYTES);
      }
      NativeMemory.putLong(pinned, 42);
      read(queue(), address, Long.BYTES);
      pause(3 * holdMillis);
      assertEquals(42, NativeMemory.getLong(pinned));
    }
  }

  @Test
  final void anInterruptNeitherEndsAWaitNorIsLost() {
    Queue queue = queue();
    queue.callHost(() -> pause(20));
    Thread.currentThread().interrupt();
    finish(queue);
    assertTrue(Thread.interrupted());
  }

  @Test
  final void severalThreadsUseOneDevice() {
    Device shared = device();
    IntStream.range(0, 4)
        .mapToObj(
            value ->
                CompletableFuture.runAsync(
                    () -> {
                      try (Queue queue = shared.createQueue()) {
                        for (int round = 0; round < 200; round++) {
                          long address = shared.allocate(MemoryKind.DEVICE, 1, 16);
                          queue.fill(address, (byte) value, 1);
                          assertEquals(
                              value, read(queue, address, 1).get(ValueLayout.JAVA_BYTE, 0));
                          shared.free(MemoryKind.DEVICE, address, 1);
                        }
                      }
                    },
                    Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  final void anEarlierMarkDoesNotWaitForLaterWork() {
    Queue queue = queue();
    long address = allocate(MemoryKind.DEVICE, 1);
    CompletableFuture<Boolean> release =
        new CompletableFuture<Boolean>().completeOnTimeout(false, WAIT_SECONDS, TimeUnit.SECONDS);
    queue.fill(address, (byte) 1, 1);
    long early = queue.mark();
    queue.fill(address, (byte) 2, 1);
    queue.callHost(() -> assertTrue(release.join()));
    assertTrue(queue.await(early, Long.MAX_VALUE));
    release.complete(true);
    finish(queue);
  }

  @Test
  final void aCopyReadsHostMemoryOnlyInItsTurn() {
    Queue queue = queue();
    long first = allocate(MemoryKind.DEVICE, 1);
    long second = allocate(MemoryKind.DEVICE, 1);
    MemorySegment host = hostMemory(1);
    queue.fill(first, (byte) 4, 1);
    queue.copyToHost(host.address(), first, 1);
    queue.callHost(() -> host.fill((byte) (host.get(ValueLayout.JAVA_BYTE, 0) + 1)));
    queue.copyToDevice(second, host.address(), 1);
    assertEquals(5, read(queue, second, 1).get(ValueLayout.JAVA_BYTE, 0));
  }

  @Test
  final void aFailedHostFunctionIsNoFaultOfTheDevice() {
    Queue queue = queue();
    queue.callHost(
        () -> {
          throw new OffloadException(ErrorCode.INVALID_VALUE, "planned");
        });
    assertThrows(OffloadException.class, () -> finish(queue));
    assertEquals(Optional.empty(), device().fault());
    long address = allocate(MemoryKind.DEVICE, 1);
    Queue next = queue();
    next.fill(address, (byte) 2, 1);
    assertEquals(2, read(next, address, 1).get(ValueLayout.JAVA_BYTE, 0));
  }

  @Test
  final void immediateCommandsAreDoneOnReturn() {
    extensions.immediate();
  }

  @Test
  final void aBatchRunsEachTimeThatItIsSubmitted() {
    extensions.batching();
  }

  @Test
  final void timeIsKnownByTheNextMarkAndNeverRunsBackwards() {
    extensions.timing();
  }

  @Test
  final void lockedHostMemoryIsCopiedAndCanBeLockedAgain() {
    extensions.pinning();
  }

  @Test
  final void copiesToAndFromAConnectedDevice() {
    extensions.peerCopy();
  }

  @Test
  final void aQueueOfEachPriorityWorksWithTheOthers() {
    extensions.priorities();
  }

  @Test
  final void aQueueWhoseHandleWasGivenOutStillWorks() {
    extensions.interop();
  }

  @Test
  final void aHandoverKeepsMemoryAndItsContent() {
    extensions.handover();
  }

  @Test
  final void aPostedCopyIsReadAtOnceAndComesFirst() {
    extensions.posting();
  }

  @Test
  final void aMirrorGetsWhatTheHostWrites() {
    extensions.mirroring();
  }
}
