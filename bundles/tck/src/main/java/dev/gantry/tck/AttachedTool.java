package dev.gantry.tck;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Stands where the runtime does: it knows the devices and images, and calls one tool. */
final class AttachedTool {
  /** The smallest module of PTX. */
  private static final String CODE = ".version 8.0\n.target sm_90\n.address_size 64\n";

  /** Its code is gone when it is unloaded. */
  private record Loaded(long id, ToolDevice device, String path, DeviceImage code, Arena memory)
      implements Image {}

  private record Farewell(boolean isProgramEnd) implements Ending {
    @Override
    public void fail() {
      // Whether a program deserves to fail is the tool's own affair.
    }
  }

  final Misuses misuses = new Misuses();
  final long marginBytes;
  final boolean watchesJava;
  final boolean watchesAllWork;

  /** How many ends of target regions the tool was told. */
  final AtomicInteger regions = new AtomicInteger();

  private final Tool tool;
  private final AtomicLong ids = new AtomicLong();
  private final List<SimulatedDevice> devices = new ArrayList<>();
  private final List<Loaded> images = new ArrayList<>();
  private final ThreadLocal<Boolean> inCallback = ThreadLocal.withInitial(() -> false);
  private volatile boolean attached;

  AttachedTool(Tool tool) {
    this.tool = tool;
    marginBytes = tool.marginBytes();
    watchesAllWork = tool.watchesAllWork();
    watchesJava = tool.watchesJava() || watchesAllWork;
  }

  long newId() {
    return ids.incrementAndGet();
  }

  boolean isAttached() {
    return attached;
  }

  void attach() {
    attached = true;
    devices.forEach(device -> tell("deviceInitialize", Tool::deviceInitialize, device));
    images.forEach(image -> tell("deviceLoad", Tool::deviceLoad, image));
  }

  SimulatedDevice open(int number, DeviceInfo.Kind kind) {
    SimulatedDevice device = new SimulatedDevice(number, kind, misuses);
    devices.add(device);
    tell("deviceInitialize", Tool::deviceInitialize, device);
    return device;
  }

  @SuppressWarnings("MustBeClosedChecker") // Unloading closes it.
  void load(SimulatedDevice device, String path) {
    Arena memory = Arena.ofShared();
    DeviceImage code = new DeviceImage("nvptx64-nvidia-cuda", "sm_90", memory.allocateFrom(CODE));
    images.add(new Loaded(newId(), device, path, code, memory));
    tell("deviceLoad", Tool::deviceLoad, images.getLast());
  }

  void unloadLast() {
    Loaded image = images.removeLast();
    tell("deviceUnload", Tool::deviceUnload, image);
    image.memory().close();
  }

  /** Says the last words, and throws if the tool has misused anything. */
  void dismiss(boolean programEnds) {
    while (!images.isEmpty()) {
      unloadLast();
    }
    for (SimulatedDevice device : devices) {
      tell("deviceFinalize", Tool::deviceFinalize, device);
      device.end();
    }
    tell("finish", Tool::finish, new Farewell(programEnds));
    attached = false;
    devices.forEach(SimulatedDevice::inspectAll);
    misuses.requireNone();
  }

  <E> void tell(String name, BiConsumer<Tool, E> callback, E event) {
    if (!attached) {
      return;
    }
    inCallback.set(true);
    try {
      callback.accept(tool, event);
    } catch (RuntimeException thrown) {
      throw new AssertionError(name + " threw " + thrown, thrown);
    } finally {
      inCallback.set(false);
    }
  }

  void requireCallback() {
    if (!inCallback.get()) {
      throw misuses.note("the tool used a scope's data outside a callback");
    }
  }
}
