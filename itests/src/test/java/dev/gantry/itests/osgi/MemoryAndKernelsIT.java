package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.api.Buffer;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Mapping;
import dev.gantry.api.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

/** Buffers, mappings and kernels of the {@link Gantry} service. */
public class MemoryAndKernelsIT extends ApiTestBase {
  @Test
  public void passesEveryTypeOfArgumentAndFindsGlobals() {
    Program program = kernels(device(0));
    Buffer sum = words(device(0), 0);
    program
        .kernel("weigh")
        .run(
            Grid.SINGLE,
            200,
            1f,
            -2,
            1.0,
            40000,
            1f,
            true,
            1f,
            1L << 20,
            1f,
            -1,
            1f,
            (byte) -3,
            1.0,
            1.0,
            1f,
            2.0,
            sum,
            sum,
            sum);
    assertEquals(
        200 + 2 - 6 + 4 + 200000 + 6 + 7 + 8 + (9 << 20) + 10 - 11 + 12 - 39 + 14 + 15 + 16 + 34
            + 1,
        Double.longBitsToDouble(word(sum)));
    program.kernel("add_to_total").run(Grid.SINGLE, 2);
    program.kernel("undescribed").run(Grid.SINGLE, program.global("total"), 10L);
    assertEquals(17, word(program.global("total")));
  }

  @Test
  public void aGridRunsOnSeveralCores() {
    Buffer met = words(device(0), 0);
    if (device(0).info().computeUnits() > 1) {
      kernels(device(0)).kernel("meet").run(Grid.of(2, 1), words(device(0), 0), met);
      assertEquals(0x1_00000001L, word(met));
    }
    Buffer count = words(device(0), 0);
    kernels(device(0)).kernel("increment").run(Grid.covering(100_000, 64), count);
    assertEquals(1563 * 64, word(count));
  }

  @Test
  public void misuseThrows() {
    Program program = kernels(device(0));
    Kernel increment = program.kernel("increment");
    Buffer buffer = words(device(0), 0);
    fails(ErrorCode.INVALID_ARGUMENT, () -> increment.run(Grid.SINGLE));
    fails(ErrorCode.INVALID_ARGUMENT, () -> increment.run(Grid.SINGLE, 8L));
    fails(
        ErrorCode.INVALID_ARGUMENT,
        () -> program.kernel("add_to_total").run(Grid.SINGLE, 1L << 40));
    fails(
        ErrorCode.INVALID_ARGUMENT,
        () -> program.kernel("undescribed").run(Grid.SINGLE, buffer, 1f));
    fails(ErrorCode.UNSUPPORTED, () -> program.kernel("by_value"));
    fails(ErrorCode.NOT_FOUND, () -> program.kernel("incr"));
    fails(ErrorCode.INVALID_DEVICE, () -> increment.run(Grid.SINGLE, words(device(1), 0)));
    fails(
        ErrorCode.INVALID_DEVICE,
        () -> device(1).newQueue().launch(increment.bind(Grid.SINGLE, buffer)));
    fails(ErrorCode.INVALID_SIZE, () -> increment.run(Grid.of(1, 2000), buffer));
    fails(ErrorCode.INVALID_SIZE, () -> buffer.slice(4, 5));
    fails(ErrorCode.INVALID_SIZE, () -> buffer.write(MemorySegment.ofArray(new byte[9])));
    fails(ErrorCode.INVALID_SIZE, () -> device(0).allocate(-1));
    fails(ErrorCode.UNSUPPORTED, buffer::segment);
    fails(ErrorCode.INVALID_BINARY, () -> device(0).load(MemorySegment.ofArray(new byte[100])));
    Launch launch = increment.bind(Grid.SINGLE, buffer);
    Buffer part = buffer.slice(0, 8);
    buffer.close();
    buffer.close();
    fails(ErrorCode.INVALID_NULL_HANDLE, launch::run);
    fails(ErrorCode.INVALID_NULL_HANDLE, () -> word(part));
    gantry.close();
    fails(ErrorCode.INVALID_NULL_HANDLE, () -> increment.run(Grid.SINGLE, part));
  }

  @Test
  public void aSegmentOfSharedMemoryEndsWithItsBuffer() {
    Buffer shared = device(0).allocate(MemoryKind.SHARED, 16);
    MemorySegment segment = shared.segment();
    segment.set(ValueLayout.JAVA_LONG, 8, 41);
    kernels(device(0)).kernel("increment").run(Grid.SINGLE, shared.slice(8, 8));
    assertEquals(42, segment.get(ValueLayout.JAVA_LONG, 8));
    shared.close();
    assertThrows(IllegalStateException.class, () -> segment.get(ValueLayout.JAVA_LONG, 8));
  }

  @Test
  public void mappingScopesFollowOpenMp() {
    long[] values = {1, 2, 3};
    MemorySegment all = MemorySegment.ofArray(values);
    Kernel increment = kernels(device(0)).kernel("increment");
    try (Mapping outer = device(0).map(all.asSlice(0, 16), Mapping.Type.TO_FROM)) {
      values[1] = 50;
      try (Mapping inner = device(0).map(all.asSlice(8, 8), Mapping.Type.TO_FROM)) {
        increment.run(Grid.SINGLE, inner);
      }
      assertEquals(50, values[1]);
      fails(ErrorCode.INVALID_ARGUMENT, () -> device(0).map(all, Mapping.Type.TO));
      outer.updateHost();
      increment.run(Grid.SINGLE, outer);
    }
    assertArrayEquals(new long[] {2, 3, 3}, values);
    Arena arena = Arena.ofConfined();
    Mapping orphan = device(0).map(arena.allocate(8), Mapping.Type.FROM);
    arena.close();
    fails(ErrorCode.INVALID_ARGUMENT, orphan::close);
  }

  @Test
  public void aWarmLaunchAllocatesNothing() throws ReflectiveOperationException {
    Object threads = java.lang.management.ManagementFactory.getThreadMXBean();
    Method allocated =
        ClassLoader.getSystemClassLoader()
            .loadClass("com.sun.management.ThreadMXBean")
            .getMethod("getCurrentThreadAllocatedBytes");
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, words(device(0), 0));
    long bytes = 0;
    for (int round = 0; round < 2; round++) {
      bytes = -(Long) allocated.invoke(threads);
      for (int launches = 0; launches < 100_000; launches++) {
        launch.run();
      }
      bytes += (Long) allocated.invoke(threads);
    }
    assertTrue(bytes < 25_000, bytes + " bytes");
  }
}
