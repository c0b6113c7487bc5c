package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Intel's own driver and compiler, in a mode that needs no GPU and executes nothing: a call that
 * they refuse throws, and no result can be checked. {@link LevelZeroIT} starts its process.
 */
@EnabledIfSystemProperty(named = LevelZeroSetUp.DOUBLES, matches = ".+")
class LevelZeroOnIntel extends LevelZeroTestBase {
  private static final long MAX_THREADS =
      "skl".equals(System.getenv("ProductFamilyOverride")) ? 256 : 1024;

  @TempDir Path folder;

  @Test
  void compilesAllOfTheKernelHeaderAndTakesDynamicMemory() throws IOException {
    Path source = Checkout.FIXTURES.resolve("kernels/groups.c");
    Outcome.of(
            folder,
            Checkout.GANTRY,
            "cc",
            "--kernel",
            "--offload-arch=spirv64",
            source,
            "-o",
            "groups.spv")
        .ended(0, "");
    Program program = closeLater(device.load(read(folder.resolve("groups.spv")), 0));
    queue.launch(
        program.kernel("scan").orElseThrow(),
        new Group(32, 256, words(allocate(MemoryKind.DEVICE, 128))));
    finish();
  }

  @Test
  void compilesShufflesAndBallots() throws IOException {
    Path source = LevelZeroSetUp.SOURCES.resolve("subjects/lanes.c");
    Outcome.of(
            folder,
            Checkout.GANTRY,
            "cc",
            "--kernel",
            "--offload-arch=spirv64",
            source,
            "-o",
            "lanes.spv")
        .ended(0, "");
    launch(
        closeLater(device.load(read(folder.resolve("lanes.spv")), 0)),
        "exchange",
        allocate(MemoryKind.DEVICE, 8));
    finish();
  }

  @Test
  void describesTheDevice() {
    DeviceInfo info = driver.devices().getFirst();
    long sharedBytes = "pvc".equals(System.getenv("ProductFamilyOverride")) ? 128 << 10 : 64 << 10;
    assertEquals(
        List.of("Intel", MAX_THREADS, 32L, sharedBytes),
        List.of(
            info.vendor(),
            info.property(DeviceProperty.MAX_THREADS_PER_GROUP),
            info.property(DeviceProperty.THREADS_PER_WARP),
            info.property(DeviceProperty.SHARED_BYTES_PER_GROUP)));
    assertTrue(info.memoryBytes() > 0 && info.computeUnits() > 0, info::toString);
  }

  @Test
  void takesEveryKindOfMemoryAndCommand() {
    Queue second = closeLater(device.createQueue());
    List<Long> stamps = new ArrayList<>();
    long pageable = arena.allocate(100).address();
    for (MemoryKind kind : MemoryKind.values()) {
      long aligned = device.allocate(kind, 100, 256 << 10);
      assertEquals(0, aligned % (256 << 10));
      device.free(kind, aligned, 100);
      long address = allocate(kind, 200);
      queue.fill(address + 1, (byte) 7, 99);
      queue.copyToDevice(address, pageable, 100);
      queue.copyOnDevice(address + 100, address, 100);
      queue.copyToHost(allocate(MemoryKind.PINNED, 100), address, 100);
      device.extension(Timing.class).orElseThrow().stamp(queue, stamps::add);
      second.waitFor(queue, queue.mark());
      second.copyToHost(pageable, address, 100);
      assertTrue(second.await(second.mark(), Long.MAX_VALUE));
    }
    Interop interop = device.extension(Interop.class).orElseThrow();
    assertNotEquals(0, interop.queueHandle(interop.foreignRuntimes().getFirst(), queue));
    finish();
    assertEquals(3, stamps.size());
    fails(
        ErrorCode.OUT_OF_RESOURCES, "cannot allocate", () -> allocate(MemoryKind.DEVICE, 1L << 56));
  }

  @Test
  void compilesAndLaunchesKernels() throws IOException {
    Program program = load(Checkout.KERNELS);
    long buffer = allocate(MemoryKind.DEVICE, 8);
    Global total = program.global("total").orElseThrow();
    assertEquals(8, total.sizeBytes());
    launch(program, "mix", buffer, total.deviceAddress());
    MemorySegment mixed = arena.allocate(128, 8);
    mixed.set(ValueLayout.JAVA_LONG, 120, buffer);
    Kernel weigh = program.kernel("weigh").orElseThrow();
    queue.launch(weigh, new Group(weigh.maxThreadsPerGroup().orElseThrow(), 0, mixed));
    queue.launch(weigh, new Group(weigh.preferredThreadsPerGroup(0).orElseThrow(), 0, mixed));
    finish();
    fails(
        ErrorCode.INVALID_ARGUMENT,
        "argument 2",
        () -> launch(program, "mix", buffer, mixed.address()));
    fails(
        ErrorCode.INVALID_SIZE,
        "GROUP_SIZE",
        () -> queue.launch(weigh, new Group((int) MAX_THREADS + 1, 0, mixed)));
  }

  @Test
  void compilesTheKernelsThatCallConstructors() throws IOException {
    Program program = load(LIFETIME);
    program.construct();
    assertTrue(program.kernel("__gantry_dtors_1").isPresent());
    long values = allocate(MemoryKind.SHARED, 12);
    queue.launch(program.kernel("reverse").orElseThrow(), new Group(3, 12, words(0, values)));
    finish();
  }

  @Test
  void compilesAndLaunchesAnOpenMpRegion() throws IOException {
    LevelZeroSetUp.region(folder);
    Outcome.of(
            folder,
            "llvm-objcopy-22",
            "-Obinary",
            "--only-section=.llvm.offloading",
            "region",
            "image")
        .succeeded();
    Program program = closeLater(device.load(read(folder.resolve("image")), 0));
    String symbols = Outcome.of(folder, "llvm-nm-22", "region").succeeded().out();
    Matcher kernel = Pattern.compile("__omp_offloading_\\w+_main_l\\d+").matcher(symbols);
    assertTrue(kernel.find(), symbols);
    assertTrue(program.global(kernel.group() + "_kernel_environment").isPresent());
    launch(program, kernel.group(), -1, allocate(MemoryKind.DEVICE, 4), 2);
    finish();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zebin", "patchtokens"})
  void loadsMachineCode(String format) throws IOException {
    Outcome.of(
            folder,
            "ocloc",
            "compile",
            "-spirv_input",
            "-file",
            LevelZeroSetUp.image(Checkout.KERNELS),
            "-device",
            "skl",
            "--format",
            format,
            "-options",
            "-ze-take-global-address",
            "-output",
            "native",
            "-output_no_suffix")
        .succeeded();
    DeviceImage image = read(folder.resolve("native"));
    assertTrue(driver.accepts(driver.devices().getFirst(), image));
    Program program = closeLater(device.load(image, 0));
    assertEquals(8, program.global("total").orElseThrow().sizeBytes());
    launch(program, "increment", allocate(MemoryKind.DEVICE, 8));
    finish();
  }

  @Test
  void aFailedBuildGivesTheCompilersLog() throws IOException {
    DeviceImage image = byClang("spirv64v1.2-intel", "void k(int *p) { *p = 1; }");
    fails(
        ErrorCode.INVALID_BINARY, "Generic pointers are not allowed", () -> device.load(image, 0));
  }

  /** With this triple, clang takes every pointer for one to a thread's own memory. */
  @Test
  void aKernelThatWouldMisreadItsPointersIsRefused() throws IOException {
    Program program =
        closeLater(device.load(byClang("spirv64v1.2", "void k(int a, int *p) {}"), 0));
    fails(ErrorCode.UNSUPPORTED, "parameter 2 of the kernel k", () -> program.kernel("k"));
  }

  private DeviceImage byClang(String triple, String kernel) throws IOException {
    Files.writeString(folder.resolve("k.c"), "__attribute__((device_kernel)) " + kernel);
    Outcome.of(folder, "clang-22", "--target=" + triple, "-O2", "-c", "k.c", "-o", "k.spv")
        .succeeded();
    return read(folder.resolve("k.spv"));
  }
}
