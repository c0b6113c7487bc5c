package dev.gantry.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.image.Images;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link DriverConformance}, and the contract of programs and launches. */
public abstract class KernelConformance extends DriverConformance {
  private record Shape(
      MemorySegment arguments, List<Integer> groupCounts, List<Integer> threadCounts)
      implements Launch {
    @Override
    public long argumentsAddress() {
      return arguments.address();
    }

    @Override
    public int argumentsBytes() {
      return (int) arguments.byteSize();
    }

    @Override
    public int groups(int axis) {
      return groupCounts.get(axis);
    }

    @Override
    public int threads(int axis) {
      return threadCounts.get(axis);
    }

    @Override
    public int dynamicSharedBytes() {
      return 0;
    }
  }

  /**
   * Compiles a C file on {@code <gantry/kernel.h>} for the driver's first device, and returns the
   * image.
   */
  protected abstract Path compile(Path source) throws IOException;

  /**
   * Returns the triple of the compiled image, if its format is one that the bundle declares in
   * {@code Gantry-Image-Formats}.
   */
  protected Optional<String> tripleOfOwnFormat() {
    return Optional.empty();
  }

  /**
   * Tells whether a kernel may write to a bad address: the process lives on, and the device works
   * again once it has been closed and opened. By default that test is skipped.
   */
  protected boolean survivesAFault() {
    return false;
  }

  @Test
  final void runsEveryThreadOfAGridOnce(@TempDir Path folder) throws IOException {
    Queue queue = queue();
    int threads = 3 * 2 * 5 * 4 * 3 * 2;
    long counts = allocate(MemoryKind.DEVICE, threads);
    queue.fill(counts, (byte) 0, threads);
    queue.launch(
        kernel(load(folder), "count_visits"),
        new Shape(words(counts), List.of(3, 2, 5), List.of(4, 3, 2)));
    assertEquals(-1, read(queue, counts, threads).mismatch(hostMemory(threads).fill((byte) 1)));
  }

  @Test
  final void passesMixedArgumentsAndReadsThemBeforeReturning(@TempDir Path folder)
      throws IOException {
    Queue queue = queue();
    long result = allocate(MemoryKind.DEVICE, Double.BYTES);
    MemorySegment arguments = words(0, 0, 0, result);
    arguments.set(ValueLayout.JAVA_BYTE, 0, (byte) -1);
    arguments.set(ValueLayout.JAVA_FLOAT, 4, 0.5f);
    arguments.set(ValueLayout.JAVA_INT, 8, 300);
    arguments.set(ValueLayout.JAVA_DOUBLE, 16, 4000);
    queue.launch(kernel(load(folder), "add_mixed"), single(arguments));
    arguments.fill((byte) 0);
    assertEquals(4299.5, read(queue, result, Double.BYTES).get(ValueLayout.JAVA_DOUBLE, 0));
  }

  @Test
  final void eachLoadHasItsOwnGlobals(@TempDir Path folder) throws IOException {
    Program first = load(folder);
    Program second = load(folder);
    Queue queue = queue();
    queue.launch(kernel(first, "advance"), single(words()));
    assertEquals(List.of(8, 7), List.of(ticket(queue, first), ticket(queue, second)));
    assertTrue(
        first.kernel("ticket").isEmpty()
            && first.kernel("missing").isEmpty()
            && first.global("missing").isEmpty());
  }

  @Test
  final void aTruncatedImageIsAnInvalidBinary(@TempDir Path folder) throws IOException {
    DeviceImage whole = image(folder);
    DeviceImage part =
        new DeviceImage(
            whole.triple(), whole.arch(), whole.bytes().asSlice(0, whole.bytes().byteSize() / 2));
    assertEquals(
        ErrorCode.INVALID_BINARY,
        assertThrows(OffloadException.class, () -> device().load(part, 0)).code());
  }

  @Test
  final void aHandoverKeepsProgramsAndTheirGlobals(@TempDir Path folder) throws IOException {
    Handover to = ExtensionChecks.require(device(), Handover.class);
    Device old = driver().open(info());
    Handover from = old.extension(Handover.class).orElseThrow();
    Program program = old.load(image(folder), 0);
    program.construct();
    try (Queue queue = old.createQueue()) {
      queue.launch(kernel(program, "advance"), single(words()));
      finish(queue);
    }
    Program adopted = closeLater(to.adopt(from.describe(program)));
    from.abandon();
    Queue queue = queue();
    queue.launch(kernel(adopted, "advance"), single(words()));
    assertEquals(9, ticket(queue, adopted));
  }

  @Test
  final void aKernelsFaultFailsItsQueueAndAllCanStillBeReleased(@TempDir Path folder)
      throws IOException {
    assumeTrue(survivesAFault(), "a kernel's fault would harm the process or later tests");
    Queue queue = queue();
    allocate(MemoryKind.DEVICE, 1);
    long nowhere = 16;
    queue.launch(kernel(load(folder), "count_visits"), single(words(nowhere)));
    assertThrows(OffloadException.class, () -> finish(queue));
    if (device().fault().isEmpty()) {
      // The device says that it can go on.
      Queue next = queue();
      long address = allocate(MemoryKind.DEVICE, 1);
      next.fill(address, (byte) 2, 1);
      assertEquals(2, read(next, address, 1).get(ValueLayout.JAVA_BYTE, 0));
    }
  }

  private DeviceImage image(Path folder) throws IOException {
    Path source = folder.resolve("conformance.c");
    try (InputStream text = KernelConformance.class.getResourceAsStream("conformance.c")) {
      Files.write(source, text.readAllBytes());
    }
    byte[] bytes = Files.readAllBytes(compile(source));
    DeviceImage image =
        Images.read(
            hostMemory(bytes.length).copyFrom(MemorySegment.ofArray(bytes)),
            _ -> tripleOfOwnFormat());
    assertTrue(driver().accepts(info(), image));
    return image;
  }

  private Program load(Path folder) throws IOException {
    Program program = closeLater(device().load(image(folder), 0));
    program.construct();
    return program;
  }

  private int ticket(Queue queue, Program program) {
    Global ticket = program.global("ticket").orElseThrow();
    assertEquals(Integer.BYTES, ticket.sizeBytes());
    return read(queue, ticket.deviceAddress(), Integer.BYTES).get(ValueLayout.JAVA_INT, 0);
  }

  private MemorySegment words(long... values) {
    return hostMemory((long) values.length * Long.BYTES).copyFrom(MemorySegment.ofArray(values));
  }

  private static Kernel kernel(Program program, String name) {
    return program.kernel(name).orElseThrow();
  }

  private static Launch single(MemorySegment arguments) {
    return new Shape(arguments, List.of(1, 1, 1), List.of(1, 1, 1));
  }
}
