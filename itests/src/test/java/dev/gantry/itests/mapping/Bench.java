package dev.gantry.itests.mapping;

import dev.gantry.DeviceInfo;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.itests.doubles.DriverDouble;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.tool.Target;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;

/** An OpenMP runtime on a {@link DriverDouble}, driven as compiled code would drive it. */
final class Bench implements AutoCloseable {
  record Entry(long base, long begin, long sizeBytes, long type) {
    Entry(long begin, long sizeBytes, long type) {
      this(begin, begin, sizeBytes, type);
    }
  }

  private record Sharing(Driver driver) implements Driver {
    @Override
    public List<DeviceInfo> devices() {
      return List.of(
          new DeviceInfo(
              0,
              "double-0",
              "Double",
              "Gantry",
              DeviceInfo.Kind.GPU,
              "none",
              1L << 32,
              2,
              true,
              Map.of()));
    }

    @Override
    public boolean accepts(DeviceInfo device, DeviceImage image) {
      return false;
    }

    @Override
    public Device open(DeviceInfo device) {
      return driver.open(device);
    }
  }

  private static final long UNIFIED_SHARED_MEMORY = 0x8;

  final DriverDouble driver = new DriverDouble();
  final DeviceRegistry registry = new DeviceRegistry(new RuntimeSettings(Map.of()));
  final OpenMpRuntime runtime;
  private final Arena arena = Arena.ofConfined();

  Bench() {
    this(false);
  }

  /** With unified shared memory, the program requires that and the device has it. */
  Bench(boolean sharedMemory) {
    registry.addDriver(sharedMemory ? new Sharing(driver) : driver, Map.of());
    runtime = new OpenMpRuntime(registry);
    runtime.require(sharedMemory ? UNIFIED_SHARED_MEMORY : 0);
  }

  long hostMemory(long sizeBytes) {
    return arena.allocate(sizeBytes, 16).address();
  }

  long deviceAddress(long hostAddress) {
    return runtime.memory().mappedAddress(0, hostAddress);
  }

  MemorySegment onDevice(long hostAddress) {
    return driver.memoryAt(deviceAddress(hostAddress), Long.BYTES);
  }

  long deviceWord(long hostAddress) {
    return onDevice(hostAddress).get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
  }

  void run(Target.Kind directive, List<Entry> entries) {
    long arguments =
        arena
            .allocateFrom(
                ValueLayout.JAVA_LONG,
                (long) entries.size() << 32,
                column(entries, Entry::base),
                column(entries, Entry::begin),
                column(entries, Entry::sizeBytes),
                column(entries, Entry::type),
                0,
                0)
            .address();
    runtime.constructs().data(directive, 0, 0, arguments, 0);
  }

  @Override
  public void close() {
    arena.close();
  }

  private long column(List<Entry> entries, java.util.function.ToLongFunction<Entry> field) {
    return arena
        .allocateFrom(ValueLayout.JAVA_LONG, entries.stream().mapToLong(field).toArray())
        .address();
  }
}
