package dev.gantry.openmp.binary;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.Events;
import dev.gantry.core.events.LoadedImage;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.Topic;
import dev.gantry.openmp.mapping.DataEnvironment;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.ToolDevice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one device's code in step with the registered binaries.
 *
 * <p>Loading may wait for the dynamic loader, whose lock a thread holds while it unregisters a
 * library. So unloading never waits for the lock that loading holds.
 */
public final class DeviceCode {
  private final Binaries binaries;
  private final DeviceSlot slot;
  private final DataEnvironment data;
  private final Log log;
  private final Settings settings;
  private final Events events;
  private final ToolDevice seen;
  private final int deviceNumber;
  private final int deviceCount;

  /** Held while loading. */
  private final ReentrantLock loading = new ReentrantLock();

  /** Guarded by itself, which is held only briefly. */
  private final Map<Binary, LoadedBinary> loaded = new LinkedHashMap<>();

  private volatile Binary @Nullable [] upToDateWith;
  private volatile KernelTable kernels = new KernelTable(Map.of());

  public DeviceCode(
      Binaries binaries,
      DeviceSlot slot,
      DataEnvironment data,
      DeviceRegistry registry,
      ToolDevice seen,
      int deviceCount) {
    this.binaries = binaries;
    this.slot = slot;
    this.data = data;
    log = registry.log();
    settings = registry.settings();
    events = registry.events();
    this.seen = seen;
    deviceNumber = seen.number();
    this.deviceCount = deviceCount;
  }

  /** Loads the binaries that registered since the last call. The caller is inside the gate. */
  @SuppressWarnings("ReferenceEquality") // Every change makes a new array.
  public void catchUp(OpenDevice device) {
    if (upToDateWith != binaries.all()) {
      loadNew(device);
    }
  }

  public @Nullable RegionKernel kernel(long hostAddress) {
    return kernels.get(hostAddress);
  }

  /** Unloads a binary that has unregistered, unless the device is gone and has done so itself. */
  public void unload(Binary binary) {
    LoadedBinary code;
    synchronized (loaded) {
      code = loaded.remove(binary);
      if (code == null) {
        return;
      }
      indexKernels();
    }
    finish(binary, code);
    events.unload(code.shown());
    code.unmap();
    slot.ifStillOpen(code.device, code::unload);
    trace("unloaded", binary);
  }

  /** Runs a binary's destructors and saves its profile, but leaves it loaded. */
  public void finish(Binary binary) {
    LoadedBinary code;
    synchronized (loaded) {
      code = loaded.get(binary);
    }
    if (code != null) {
      finish(binary, code);
    }
  }

  private void finish(Binary binary, LoadedBinary code) {
    if (slot.info().kind() == DeviceInfo.Kind.GPU) {
      try {
        slot.ifStillOpen(code.device, () -> code.finish(settings));
      } catch (OffloadException failure) {
        log.error(failure.within(binary.path() + ": device " + deviceNumber));
      }
    }
  }

  /** Drops what was loaded on a device that has gone. */
  public void forget() {
    List<LoadedBinary> gone;
    synchronized (loaded) {
      gone = List.copyOf(loaded.values());
      loaded.clear();
      upToDateWith = null;
    }
    for (LoadedBinary code : gone) {
      code.unmap();
      events.unload(code.shown());
    }
  }

  private void loadNew(OpenDevice device) {
    if (loading.isHeldByCurrentThread()) {
      return; // A constructor of the image that is being loaded has called the runtime.
    }
    loading.lock();
    try {
      Binary[] wanted = binaries.all();
      for (Binary binary : wanted) {
        DeviceImage image = isLoaded(binary) ? null : binary.imageFor(slot);
        if (image != null) {
          load(device, binary, image);
        }
      }
      synchronized (loaded) {
        indexKernels();
      }
      upToDateWith = wanted;
    } finally {
      loading.unlock();
    }
  }

  private void load(OpenDevice device, Binary binary, DeviceImage image) {
    LoadedBinary code = null;
    try {
      code = new LoadedBinary(new LoadedImage(seen, binary.path(), image), device, data);
      for (OffloadEntry entry : binary.entries()) {
        code.bind(entry, binary.variables(), binaries.requiresSharedMemory());
      }
      code.start(deviceNumber, deviceCount, settings);
    } catch (OffloadException failure) {
      if (code != null) {
        code.unmap();
        code.unload();
      }
      throw failure.within(binary.path() + ": device " + deviceNumber);
    }
    events.load(code.shown());
    synchronized (loaded) {
      loaded.put(binary, code);
    }
    trace("loaded", binary);
    if (binary.isUnregistered()) {
      unload(binary);
    }
  }

  private boolean isLoaded(Binary binary) {
    synchronized (loaded) {
      return loaded.containsKey(binary);
    }
  }

  /** Where two binaries share an inline function's kernel, the first has it, as on the host. */
  private void indexKernels() {
    Map<Long, RegionKernel> byAddress = new HashMap<>();
    for (LoadedBinary code : new ArrayList<>(loaded.values()).reversed()) {
      byAddress.putAll(code.kernels);
    }
    kernels = new KernelTable(byAddress);
  }

  private void trace(String action, Binary binary) {
    if (log.shows(Topic.MODULE)) {
      log.trace(
          Topic.MODULE, "device " + deviceNumber + ": " + action + " the code of " + binary.path());
    }
  }
}
