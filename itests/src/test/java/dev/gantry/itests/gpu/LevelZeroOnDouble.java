package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the conformance kit leaves out, on the double. {@link LevelZeroIT} starts its process. */
@EnabledIfSystemProperty(named = LevelZeroSetUp.DOUBLES, matches = ".+")
class LevelZeroOnDouble extends LevelZeroTestBase {
  @TempDir Path folder;

  @AfterEach
  void resetTheDouble() {
    Gpu.setHere("GPU_DOUBLE_FAIL", "");
    Gpu.setHere("GPU_DOUBLE_TRACE", "");
  }

  @Test
  void describesTheDevice() {
    DeviceInfo info = driver.devices().getFirst();
    assertEquals(
        List.of("Level Zero double", "Intel", 1L << 30, 6, 32L, 64L << 10, 1600L, 0x7FFF_FFFFL),
        List.of(
            info.name(),
            info.vendor(),
            info.memoryBytes(),
            info.computeUnits(),
            info.property(DeviceProperty.THREADS_PER_WARP),
            info.property(DeviceProperty.SHARED_BYTES_PER_GROUP),
            info.property(DeviceProperty.CLOCK_MHZ),
            info.property(DeviceProperty.MAX_GROUPS)));
  }

  /** A discrete card moves an allocation whole, and would lose writes to the other buffer in it. */
  @Test
  void smallSharedBuffersHaveAllocationsOfTheirOwn() throws IOException {
    DeviceRegistry registry = new DeviceRegistry(new RuntimeSettings(Map.of()));
    registry.addDriver(driver, Map.of());
    Gpu.setHere("GPU_DOUBLE_TRACE", folder.resolve("trace").toString());
    registry
        .slots()
        .getFirst()
        .inside(
            open -> {
              for (int buffer = 0; buffer < 3; buffer++) {
                open.allocations().allocate(MemoryKind.SHARED, 8);
                open.allocations().allocate(MemoryKind.DEVICE, 8);
              }
            });
    assertEquals(
        List.of("Shared", "Device", "Shared", "Shared"), Gpu.traced(folder, "zeMemAlloc(\\w+)"));
  }

  @Test
  void constructorsAndDestructorsRunByPriority() throws IOException {
    long report = allocate(MemoryKind.SHARED, 8);
    try (Program program = device.load(read(LevelZeroSetUp.image(LIFETIME)), 0)) {
      program.construct();
      launch(program, "report_to", report);
      finish();
      program.destruct();
    }
    assertEquals(12345, NativeMemory.getLong(report));
  }

  @Test
  void aPointerToGroupMemoryGetsTheDynamicSharedBytes() throws IOException {
    MemorySegment values = NativeMemory.segment(allocate(MemoryKind.PINNED, 12), 12);
    values.copyFrom(MemorySegment.ofArray(new int[] {1, 2, 3}));
    queue.launch(
        load(LIFETIME).kernel("reverse").orElseThrow(),
        new Group(3, 12, words(0, values.address())));
    finish();
    assertArrayEquals(new int[] {3, 2, 1}, values.toArray(ValueLayout.JAVA_INT));
  }

  @Test
  void passesEveryTypeOfArgumentAndNullPointers() throws IOException {
    long sum = allocate(MemoryKind.SHARED, 8);
    MemorySegment arguments = arena.allocate(128, 8);
    arguments.set(ValueLayout.JAVA_BYTE, 0, (byte) 200);
    arguments.set(ValueLayout.JAVA_SHORT, 8, (short) -3);
    arguments.set(ValueLayout.JAVA_BOOLEAN, 32, true);
    arguments.set(ValueLayout.JAVA_BYTE, 64, (byte) -1);
    arguments.set(ValueLayout.JAVA_DOUBLE, 96, 0.5);
    arguments.set(ValueLayout.JAVA_LONG, 120, sum);
    queue.launch(load(Checkout.KERNELS).kernel("weigh").orElseThrow(), new Group(1, 0, arguments));
    finish();
    assertEquals(
        200 - 3 * 3 + 7 - 13 + 17 * 0.5 + 1, Double.longBitsToDouble(NativeMemory.getLong(sum)));
  }

  @Test
  void aKernelKnowsItsGroupSizesAndRefusesOthers() throws IOException {
    Kernel nothing = load(Checkout.KERNELS).kernel("nothing").orElseThrow();
    assertEquals(512, nothing.maxThreadsPerGroup().orElseThrow());
    assertEquals(384, nothing.preferredThreadsPerGroup(0).orElseThrow());
    assertEquals(0, nothing.preferredThreadsPerGroup(1 << 20).orElseThrow());
    fails(
        ErrorCode.INVALID_SIZE,
        "cannot launch nothing",
        () -> queue.launch(nothing, new Group(513, 0, words())));
    fails(
        ErrorCode.INVALID_ARGUMENT,
        "take 0 bytes",
        () -> queue.launch(nothing, new Group(1, 0, words(1))));
  }

  @ParameterizedTest
  @CsvSource({"0, copy", "1, compute"})
  void transfersUseACopyEngineIfThereIsOneAndStayInOrder(int index, String engine)
      throws IOException {
    open(index);
    Path trace = trace();
    long host = allocate(MemoryKind.PINNED, 8);
    long count = allocate(MemoryKind.DEVICE, 8);
    NativeMemory.putLong(host, 41);
    queue.copyToDevice(count, host, 8);
    launch(load(Checkout.KERNELS), "increment", count);
    queue.copyToHost(host, count, 8);
    finish();
    assertEquals(42, NativeMemory.getLong(host));
    assertEquals(
        2,
        Collections.frequency(
            Files.readAllLines(trace), "copy of 8 bytes on a " + engine + " engine"));
  }

  @Test
  void queuesWaitForEachOtherOnTheDeviceAndReuseTheirEvents() throws IOException {
    Path trace = trace();
    long value = allocate(MemoryKind.SHARED, 8);
    NativeMemory.putLong(value, 0);
    Program program = load(Checkout.KERNELS);
    List<Queue> queues = List.of(queue, closeLater(device.createQueue()));
    long expected = 0;
    for (int round = 0; round < 400; round++) {
      Queue other = queue;
      queue = queues.get(round / 2 % 2);
      queue.waitFor(other, other.mark());
      boolean mixes = round % 3 == 0;
      if (mixes) {
        launch(program, "mix", value, value);
      } else {
        launch(program, "increment", value);
      }
      expected = mixes ? expected * 31 + expected + 1 : expected + 1;
      if (round % 50 == 49) {
        finish();
      }
    }
    assertEquals(expected, NativeMemory.getLong(value));
    assertTrue(Gpu.traced(folder, "(pool) of .*").size() <= 3, Files.readString(trace));
  }

  @Test
  void aQueueThatNobodyWaitsForKeepsFewEvents() throws IOException {
    Path trace = trace();
    long address = allocate(MemoryKind.DEVICE, 1);
    for (int round = 0; round < 1000; round++) {
      queue.fill(address, (byte) 1, 1);
    }
    finish();
    assertTrue(Gpu.traced(folder, "(pool) of .*").size() <= 2, Files.readString(trace));
  }

  @ParameterizedTest
  @ValueSource(longs = {Long.MAX_VALUE, 60_000_000_000L})
  void foreignCommandsKeepTheirPlaceInAQueue(long timeoutNanos) {
    long bytes = allocate(MemoryKind.SHARED, 8);
    NativeMemory.putLong(bytes, 0);
    Interop interop = device.extension(Interop.class).orElseThrow();
    queue.fill(bytes, (byte) 1, 4);
    long list = interop.queueHandle(interop.foreignRuntimes().getFirst(), queue);
    appendFill(list, bytes + 1, 2, 3);
    queue.fill(bytes + 2, (byte) 3, 2);
    appendFill(list, bytes + 3, 4, 1);
    assertTrue(queue.await(queue.mark(), timeoutNanos));
    assertEquals(0x04030201, NativeMemory.getLong(bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "zeDeviceGetGlobalTimestamps:1:0x70000001:99"})
  void elapsedTimeSurvivesATimerThatWrapsOrCannotBeRead(String failure)
      throws InterruptedException {
    Gpu.setHere("GPU_DOUBLE_FAIL", failure);
    open(1);
    List<Long> stamps = new ArrayList<>();
    List<Long> bounds = new ArrayList<>();
    for (int pauseMillis : List.of(0, 1500)) {
      Thread.sleep(pauseMillis);
      device.extension(Timing.class).orElseThrow().stamp(queue, stamps::add);
      bounds.add(System.nanoTime());
      finish();
      bounds.add(System.nanoTime());
    }
    long elapsed = stamps.get(1) - stamps.get(0);
    assertTrue(
        elapsed > bounds.get(2) - bounds.get(1) && elapsed < bounds.get(3) - bounds.get(0),
        stamps + " against " + bounds);
  }

  @Test
  void aFaultNamesTheKernelAndLosesOnlyThatDevice() throws IOException {
    allocate(MemoryKind.DEVICE, 8);
    launch(load(Checkout.KERNELS), "store_at", 8);
    fails(ErrorCode.BACKEND_FAILURE, " is lost: the kernel store_at faulted", this::finish);
    assertTrue(device.fault().isPresent());
    open(1);
    launch(load(Checkout.KERNELS), "nothing");
    finish();
  }

  @Test
  void everyCutOfAnImageIsAnInvalidBinary() throws IOException {
    MemorySegment whole = read(LevelZeroSetUp.image(LIFETIME)).bytes();
    for (long size = 0; size < whole.byteSize(); size += 2) {
      DeviceImage part = new DeviceImage("spirv64", "", whole.asSlice(0, size));
      fails(ErrorCode.INVALID_BINARY, "is corrupt", () -> device.load(part, 0));
    }
  }

  private Path trace() {
    Path trace = folder.resolve("trace");
    Gpu.setHere("GPU_DOUBLE_TRACE", trace.toString());
    return trace;
  }

  private void appendFill(long list, long address, long value, long sizeBytes) {
    MemoryLayout[] parameters =
        Collections.nCopies(8, ValueLayout.JAVA_LONG).toArray(new MemoryLayout[0]);
    MethodHandle fill =
        Linker.nativeLinker()
            .downcallHandle(
                SymbolLookup.libraryLookup("libze_loader.so.1", Arena.global())
                    .findOrThrow("zeCommandListAppendMemoryFill"),
                FunctionDescriptor.of(ValueLayout.JAVA_INT, parameters));
    assertEquals(
        0,
        assertDoesNotThrow(
            () ->
                (int)
                    fill.invokeExact(
                        list, address, words(value).address(), 1L, sizeBytes, 0L, 0L, 0L)));
  }
}
