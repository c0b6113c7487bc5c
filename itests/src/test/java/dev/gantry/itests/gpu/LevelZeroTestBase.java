package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.levelzero.LevelZeroDriver;
import dev.gantry.image.Images;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/** The driver's first device, and helpers for tests that call the SPI. */
@Timeout(120)
abstract class LevelZeroTestBase {
  protected static final Path LIFETIME = LevelZeroSetUp.SOURCES.resolve("subjects/lifetime.c");

  private static final int SIGSEGV = 11;
  private static final int SIGACTION_BYTES = 152;

  /** One group of threads, whose arguments are whole words. */
  protected record Group(int size, int dynamicSharedBytes, MemorySegment words) implements Launch {
    @Override
    public long argumentsAddress() {
      return words.address();
    }

    @Override
    public int argumentsBytes() {
      return (int) words.byteSize();
    }

    @Override
    public int groups(int axis) {
      return 1;
    }

    @Override
    public int threads(int axis) {
      return axis == 0 ? size : 1;
    }
  }

  protected final Driver driver = new LevelZeroDriver();
  protected final Arena arena = Arena.ofAuto();
  protected final Deque<AutoCloseable> opened = new ArrayDeque<>();
  protected Device device;
  protected Queue queue;

  @BeforeEach
  void openFirst() {
    open(0);
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /**
   * Intel's driver takes SIGSEGV for shared memory, and the JVM needs it for a stack's overflow.
   */
  @Test
  void theJvmStillGetsItsOwnFaults() {
    long shared = allocate(MemoryKind.SHARED, 8);
    NativeMemory.putLong(shared, 5);
    assertThrows(StackOverflowError.class, () -> descend(0));
    assertEquals(5, NativeMemory.getLong(shared));
    try (Arena local = Arena.ofConfined()) {
      MemorySegment action = local.allocate(SIGACTION_BYTES, Long.BYTES);
      NativeFunction.libc("sigaction").call(SIGSEGV, 0, action.address());
      MemorySegment place = local.allocate(ValueLayout.JAVA_LONG, 4);
      NativeFunction.libc("dladdr").call(action.get(ValueLayout.JAVA_LONG, 0), place.address());
      String library = NativeMemory.getString(place.get(ValueLayout.JAVA_LONG, 0));
      assertFalse(library.contains("libze_"), library);
    }
  }

  private static int descend(int depth) {
    return depth < 0 ? 0 : descend(depth + 1) + 1;
  }

  protected void open(int index) {
    device = closeLater(driver.open(driver.devices().get(index)));
    queue = closeLater(device.createQueue());
  }

  protected <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  protected long allocate(MemoryKind kind, long sizeBytes) {
    Device owner = device;
    long address = owner.allocate(kind, sizeBytes, 16);
    opened.push(() -> owner.free(kind, address, sizeBytes));
    return address;
  }

  protected DeviceImage read(Path image) throws IOException {
    return Images.read(arena.allocateFrom(ValueLayout.JAVA_BYTE, Files.readAllBytes(image)));
  }

  protected Program load(Path source) throws IOException {
    return closeLater(device.load(read(LevelZeroSetUp.image(source)), 0));
  }

  protected MemorySegment words(long... values) {
    return arena.allocateFrom(ValueLayout.JAVA_LONG, values);
  }

  protected void launch(Program program, String kernel, long... arguments) {
    queue.launch(program.kernel(kernel).orElseThrow(), new Group(1, 0, words(arguments)));
  }

  protected void finish() {
    assertTrue(queue.await(queue.mark(), Long.MAX_VALUE));
  }

  protected static void fails(ErrorCode code, String text, Executable misuse) {
    OffloadException failure = assertThrows(OffloadException.class, misuse);
    assertEquals(code, failure.code(), failure::getMessage);
    assertTrue(failure.getMessage().contains(text), failure::getMessage);
  }
}
