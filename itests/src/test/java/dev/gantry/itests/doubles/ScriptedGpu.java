package dev.gantry.itests.doubles;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.program.Command;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.StreamDevice;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Two devices whose streams do what a test says. Work runs only when somebody asks about it, and
 * only once the test's conditions hold. Any misuse of a stream or of memory is written down. Each
 * {@link #newDriver} is another version of the driver, and they can hand over to each other.
 */
public final class ScriptedGpu {
  public static final String DRIVER = "scripted";

  private final List<String> misuses = new CopyOnWriteArrayList<>();
  private final AtomicInteger openStreams = new AtomicInteger();

  // Guarded by this, as all streams are.
  private final TreeMap<Long, MemorySegment> memory = new TreeMap<>();
  private final List<BooleanSupplier> conditions = new ArrayList<>();

  /** Asked before each fill, which runs only if it agrees. */
  public volatile BooleanSupplier fillsMayRun = () -> true;

  /** Runs in each call by which a driver lists its devices, allocates or frees. */
  public volatile Runnable inSlowCalls = () -> {};

  public Driver newDriver() {
    return new ScriptedDriver();
  }

  /** Returns a command that holds up its stream until a condition holds. */
  public synchronized Command busyUntil(BooleanSupplier condition) {
    conditions.add(condition);
    long number = conditions.size() - 1;
    return commands -> commands.copyOnDevice(number, 0, 0);
  }

  public List<String> misuses() {
    return misuses;
  }

  public int openStreams() {
    return openStreams.get();
  }

  public synchronized int allocations() {
    return memory.size();
  }

  private void requireAllocated(long address, long sizeBytes, Runnable access) {
    Map.Entry<Long, MemorySegment> block = memory.floorEntry(address);
    if (block == null || address + sizeBytes > block.getKey() + block.getValue().byteSize()) {
      misuses.add("work ran on freed memory");
    } else {
      access.run();
    }
  }

  private final class ScriptedDriver implements Driver {
    @Override
    public List<DeviceInfo> devices() {
      inSlowCalls.run();
      return List.of(info(0), info(1));
    }

    @Override
    public boolean accepts(DeviceInfo device, DeviceImage image) {
      return false;
    }

    @Override
    public Device open(DeviceInfo device) {
      return new ScriptedDevice();
    }

    private static DeviceInfo info(int index) {
      return new DeviceInfo(
          index,
          DRIVER + "-" + index,
          DRIVER,
          DRIVER,
          DeviceInfo.Kind.GPU,
          "none",
          1L << 30,
          4,
          false,
          Map.of());
    }
  }

  private final class ScriptedDevice extends StreamDevice<Stream> implements Handover {
    private volatile boolean ended;

    ScriptedDevice() {
      super(DRIVER);
    }

    @Override
    protected Stream newStream() {
      requireOpen();
      return new Stream(this);
    }

    @Override
    public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
      inSlowCalls.run();
      requireOpen();
      MemorySegment block = Arena.ofAuto().allocate(sizeBytes, alignment);
      synchronized (ScriptedGpu.this) {
        memory.put(block.address(), block);
      }
      return block.address();
    }

    @Override
    public void free(MemoryKind kind, long address, long sizeBytes) {
      inSlowCalls.run();
      requireOpen();
      synchronized (ScriptedGpu.this) {
        if (memory.remove(address) == null) {
          misuses.add("memory was freed twice");
        }
      }
    }

    @Override
    public Program load(DeviceImage image, int deviceNumber) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "it runs no code");
    }

    @Override
    public void close() {
      requireOpen();
      ended = true;
    }

    @Override
    public String format() {
      return DRIVER;
    }

    @Override
    public Map<String, Object> describe(Program program) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "it runs no code");
    }

    @Override
    public Program adopt(Map<String, Object> description) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "it runs no code");
    }

    @Override
    public void abandon() {
      close();
    }

    void requireOpen() {
      if (ended) {
        misuses.add("a closed device was called");
      }
    }
  }

  private final class Stream implements CommandStream {
    private final ScriptedDevice device;

    /** Each returns whether it has run. */
    private final ArrayDeque<BooleanSupplier> steps = new ArrayDeque<>();

    private long added;
    private boolean destroyed;

    Stream(ScriptedDevice device) {
      this.device = device;
      openStreams.incrementAndGet();
    }

    @Override
    public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
      copy(deviceAddress, hostAddress, sizeBytes, deviceAddress);
    }

    @Override
    public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
      copy(hostAddress, deviceAddress, sizeBytes, deviceAddress);
    }

    @Override
    public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
      if (fromAddress == 0) {
        add(() -> conditions.get((int) toAddress).getAsBoolean());
      } else {
        copy(toAddress, fromAddress, sizeBytes, fromAddress);
      }
    }

    @Override
    public void fill(long address, byte value, long sizeBytes) {
      add(
          () -> {
            if (!fillsMayRun.getAsBoolean()) {
              return false;
            }
            requireAllocated(
                address, sizeBytes, () -> NativeMemory.segment(address, sizeBytes).fill(value));
            return true;
          });
    }

    @Override
    public void launch(Kernel kernel, Launch launch) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "it runs no code");
    }

    @Override
    public boolean isPageable(long hostAddress) {
      return false;
    }

    @Override
    public Fence record(boolean timed) {
      long position = position();
      return new Fence() {
        @Override
        public boolean isDone() {
          return reaches(position);
        }

        @Override
        public void finish() {
          await(position);
        }

        @Override
        public long nanos() {
          return System.nanoTime();
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public void waitFor(Fence fence) {
      add(fence::isDone);
    }

    @Override
    public boolean isDone() {
      return reaches(position());
    }

    @Override
    public void finish() {
      await(position());
      position();
    }

    @Override
    public void close() {
      finish();
      synchronized (ScriptedGpu.this) {
        destroyed = true;
      }
      openStreams.decrementAndGet();
    }

    private void copy(long to, long from, long sizeBytes, long onDevice) {
      add(
          () -> {
            requireAllocated(onDevice, sizeBytes, () -> NativeMemory.copy(to, from, sizeBytes));
            return true;
          });
    }

    private void add(BooleanSupplier step) {
      synchronized (ScriptedGpu.this) {
        added = position() + 1;
        steps.add(step);
      }
    }

    /** Every call on the stream itself comes through here. */
    private long position() {
      synchronized (ScriptedGpu.this) {
        device.requireOpen();
        if (destroyed) {
          misuses.add("a destroyed stream was called");
        }
        return added;
      }
    }

    private boolean reaches(long position) {
      synchronized (ScriptedGpu.this) {
        while (added - steps.size() < position && steps.element().getAsBoolean()) {
          steps.remove();
        }
        return added - steps.size() >= position;
      }
    }

    private void await(long position) {
      for (int attempt = 0; !reaches(position); ) {
        attempt = Backoff.pause(attempt);
      }
    }
  }
}
