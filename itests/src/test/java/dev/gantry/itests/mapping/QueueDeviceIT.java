package dev.gantry.itests.mapping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.openmp.MemoryRoutines;
import dev.gantry.openmp.mapping.MapType;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What only a device with queues and limited memory shows. Tested on a double. */
class QueueDeviceIT {
  private final Bench bench = new Bench();

  @AfterEach
  void close() {
    bench.close();
  }

  @Test
  void aDeepCopyTravelsInAFewTransfers() {
    int rows = 20_000;
    long table = bench.hostMemory(16L * rows);
    long values = bench.hostMemory(64L * rows);
    List<Bench.Entry> entries =
        new ArrayList<>(List.of(new Bench.Entry(table, 16L * rows, MapType.TO | MapType.FROM)));
    for (long row = 0; row < rows; row++) {
      NativeMemory.putLong(table + 16 * row, values + 64 * row);
      NativeMemory.putLong(values + 64 * row, row);
      entries.add(
          new Bench.Entry(
              table + 16 * row,
              values + 64 * row,
              24,
              MapType.TO | MapType.FROM | MapType.POINTER_AND_OBJECT));
    }
    bench.run(Target.Kind.ENTER_DATA, entries);
    for (long row = 0; row < rows; row++) {
      assertEquals(bench.deviceAddress(values + 64 * row), bench.deviceWord(table + 16 * row));
      NativeMemory.putLong(values + 64 * row, -1);
    }
    bench.run(Target.Kind.EXIT_DATA, entries);
    for (long row = 0; row < rows; row++) {
      assertEquals(values + 64 * row, NativeMemory.getLong(table + 16 * row));
      assertEquals(row, NativeMemory.getLong(values + 64 * row));
    }
    assertTrue(bench.driver.copies() < 40, bench.driver.copies() + " copies");
  }

  @Test
  void interopTakesTheFirstPreferenceThatTheDeviceHas() {
    assertEquals(106, bench.runtime.interop().create(0, true, new int[] {4, 6, 5}).queueHandle());
    assertEquals(2, bench.runtime.interop().create(0, false, new int[] {4}).runtime().id());
  }

  @Test
  void idleMemoryIsGivenBackBeforeAnAllocationFails() {
    bench.driver.limitMemoryTo(3 << 20);
    MemoryRoutines memory = bench.runtime.memory();
    List<Long> blocks =
        Stream.of(100L, 1000L, 1L << 20, 1L << 19)
            .map(size -> memory.allocate(0, MemoryKind.DEVICE, size))
            .toList();
    blocks.forEach(block -> memory.free(0, block, false));
    memory.allocate(0, MemoryKind.DEVICE, 3 << 20);
    assertEquals(1, bench.driver.liveAllocations());
  }

  @Test
  void aConstructThatRunsOutOfMemoryMapsNothing() {
    bench.driver.limitMemoryTo(1 << 20);
    long host = bench.hostMemory(4 << 20);
    OffloadException failure =
        assertThrows(
            OffloadException.class,
            () ->
                bench.run(
                    Target.Kind.ENTER_DATA,
                    List.of(
                        new Bench.Entry(host, 8, MapType.TO),
                        new Bench.Entry(host + 64, 2 << 20, MapType.TO))));
    assertTrue(failure.getMessage().contains("cannot map 2097152 bytes"), failure.getMessage());
    assertEquals(0, bench.deviceAddress(host));
  }

  @Test
  void aPointerThatWasMappedOnlyToBeAttachedGoesWithItsObject() {
    long pointer = bench.hostMemory(8);
    long object = bench.hostMemory(32);
    NativeMemory.putLong(pointer, object);
    List<Bench.Entry> entries =
        List.of(new Bench.Entry(pointer, object + 8, 16, MapType.POINTER_AND_OBJECT));
    bench.run(Target.Kind.ENTER_DATA, entries);
    bench.run(Target.Kind.ENTER_DATA, entries);
    bench.run(Target.Kind.EXIT_DATA, entries);
    assertEquals(bench.deviceAddress(object + 8) - 8, bench.deviceWord(pointer));
    bench.run(Target.Kind.EXIT_DATA, entries);
    assertEquals(0, bench.deviceAddress(pointer));
  }
}
