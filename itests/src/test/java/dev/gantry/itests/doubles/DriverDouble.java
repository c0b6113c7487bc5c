package dev.gantry.itests.doubles;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A driver with one device that behaves as a strict GPU: the host cannot touch its memory, work is
 * deferred until it is waited for, and a copy has to stay within one allocation. It runs no code.
 */
public final class DriverDouble implements Driver, Device, Interop {
  /** Not a canonical address, so a direct access would crash. */
  private static final long FIRST_ADDRESS = 1L << 55;

  private final TreeMap<Long, MemorySegment> allocations = new TreeMap<>();
  private long nextAddress = FIRST_ADDRESS;
  private long capacityBytes = Long.MAX_VALUE;
  private long copies;
  private Program program;
  private boolean refusesBadFrees;

  /** Has every image load as this, which plays its code. */
  public void loadAs(Program played) {
    program = played;
  }

  /** For a caller that passes on addresses which it cannot check. Otherwise they fail the test. */
  public void refuseBadFrees() {
    refusesBadFrees = true;
  }

  public void limitMemoryTo(long sizeBytes) {
    capacityBytes = sizeBytes;
  }

  public synchronized int liveAllocations() {
    return allocations.size();
  }

  public synchronized long copies() {
    return copies;
  }

  /** Returns device memory as a kernel would see it. */
  public synchronized MemorySegment memoryAt(long address, long sizeBytes) {
    Map.Entry<Long, MemorySegment> allocation = allocations.floorEntry(address);
    if (allocation == null
        || sizeBytes < 0
        || address - allocation.getKey() > allocation.getValue().byteSize() - sizeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "the range is not within one allocation");
    }
    return allocation.getValue().asSlice(address - allocation.getKey(), sizeBytes);
  }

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
            false,
            Map.of()));
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return false;
  }

  @Override
  public Device open(DeviceInfo device) {
    return this;
  }

  @Override
  public synchronized long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    if (sizeBytes
        > capacityBytes
            - allocations.tailMap(FIRST_ADDRESS).values().stream()
                .mapToLong(MemorySegment::byteSize)
                .sum()) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the double is full");
    }
    MemorySegment memory =
        Arena.ofAuto()
            .allocate(sizeBytes, kind == MemoryKind.DEVICE ? 1 : alignment)
            .fill((byte) 0xEE);
    long address =
        kind == MemoryKind.DEVICE ? (nextAddress + alignment - 1) & -alignment : memory.address();
    nextAddress = Math.max(nextAddress, address + sizeBytes);
    allocations.put(address, memory);
    return address;
  }

  @Override
  public synchronized void free(MemoryKind kind, long address, long sizeBytes) {
    MemorySegment memory = allocations.get(address);
    if (memory == null || memory.byteSize() != sizeBytes) {
      if (refusesBadFrees) {
        throw new OffloadException(ErrorCode.INVALID_VALUE, "the double has no such allocation");
      }
      throw new AssertionError("a free of memory that the double has not given");
    }
    allocations.remove(address);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    if (program == null) {
      throw new OffloadException(ErrorCode.INVALID_BINARY, "the double accepts no image");
    }
    return program;
  }

  @Override
  public Queue createQueue() {
    return new DeferredQueue();
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    return IntStream.of(2, 5, 6)
        .mapToObj(id -> new ForeignRuntime(id, "runtime " + id, 0, "unknown", 0, 0, 0))
        .toList();
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return 100 + runtime.id();
  }

  @Override
  public void close() {
    assertEquals(0, liveAllocations());
  }

  private final class DeferredQueue implements Queue {
    private final List<Runnable> pending = new ArrayList<>();
    private long submitted;

    @Override
    public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
      copy(memoryAt(deviceAddress, sizeBytes), NativeMemory.segment(hostAddress, sizeBytes));
    }

    @Override
    public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
      MemorySegment from = memoryAt(deviceAddress, sizeBytes);
      copy(NativeMemory.segment(hostAddress, sizeBytes), from);
    }

    @Override
    public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
      copy(memoryAt(toAddress, sizeBytes), memoryAt(fromAddress, sizeBytes));
    }

    @Override
    public void fill(long deviceAddress, byte value, long sizeBytes) {
      pending.add(() -> memoryAt(deviceAddress, sizeBytes).fill(value));
    }

    @Override
    public void launch(Kernel kernel, Launch launch) {
      throw new AssertionError("the double has no kernels");
    }

    @Override
    public void callHost(Runnable function) {
      pending.add(function);
    }

    @Override
    public long mark() {
      return ++submitted;
    }

    @Override
    public boolean await(long mark, long timeoutNanos) {
      try {
        pending.forEach(Runnable::run);
      } finally {
        pending.clear();
      }
      return true;
    }

    @Override
    public void close() {
      assertEquals(List.of(), pending);
    }

    private void copy(MemorySegment to, MemorySegment from) {
      synchronized (DriverDouble.this) {
        copies++;
      }
      pending.add(() -> to.copyFrom(from));
    }
  }
}
