package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.observe.Topic;
import dev.gantry.core.queue.DeviceQueues;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The place of one device. It outlives its driver, so device numbers never change. */
public final class DeviceSlot {
  final DeviceGate gate = new DeviceGate();
  final SlotChanges changes;

  private final int number;
  private final String driverName;
  private final int backend;
  private final ImageFormats formats;
  private final DeviceInfo info;
  private final long idleLimitBytes;
  private final Log log;
  private final RpcRegistry rpc;

  /** The slot that all tenants have in common: this one, or the one that this stands in for. */
  private final DeviceSlot shared;

  /** Null unless it is one tenant's own, whose device is in a worker. */
  private final @Nullable Workplace workplace;

  private final Set<DeviceSlot> standIns = ConcurrentHashMap.newKeySet();

  /** Lets one thread open the device while the others wait for it. */
  private final Object opening = new Object();

  // Written under this, which is never held across a call to a driver.
  private volatile @Nullable Driver driver;
  private volatile @Nullable OpenDevice open;

  private volatile @Nullable Meter meter;
  private volatile boolean draining;
  private volatile long driverBundleId;

  DeviceSlot(
      int number,
      DriverMember first,
      DeviceInfo info,
      long idleLimitBytes,
      Log log,
      RpcRegistry rpc,
      ImageFormats formats) {
    this.number = number;
    driverName = first.name;
    backend = first.backend;
    this.formats = formats;
    driver = first.driver;
    this.info = info;
    this.idleLimitBytes = idleLimitBytes;
    this.log = log;
    this.rpc = rpc;
    driverBundleId = first.bundleId;
    shared = this;
    changes = new SlotChanges(this, log);
    workplace = null;
  }

  /** Makes a tenant's stand-in for a slot. Its kernels reach only the memory that it allocates. */
  DeviceSlot(DeviceSlot shared, Workplace workplace, Driver worker, long maxIdleBytes) {
    number = shared.number;
    driverName = shared.driverName;
    backend = shared.backend;
    formats = shared.formats;
    idleLimitBytes = Math.min(shared.idleLimitBytes, maxIdleBytes);
    log = shared.log;
    rpc = shared.rpc;
    info = Workplace.seenFromOutside(shared.info);
    driver = worker;
    this.shared = shared;
    this.workplace = workplace;
    changes = new SlotChanges(this, log);
  }

  public DeviceSlot shared() {
    return shared;
  }

  /** Returns the isolated tenants' stand-ins for it. */
  public Set<DeviceSlot> standIns() {
    return standIns;
  }

  public boolean isIsolated() {
    return workplace != null;
  }

  /** Tells whether another slot's device is in the same process as this one's. */
  public boolean sharesProcessWith(DeviceSlot other) {
    return Objects.equals(workplace, other.workplace);
  }

  public int number() {
    return number;
  }

  public String driverName() {
    return driverName;
  }

  public DeviceInfo info() {
    return info;
  }

  /** Returns null unless the device is being watched. */
  public @Nullable Meter meter() {
    return shared.meter;
  }

  /** Tells whether an operator wants nothing new made on it. What it has goes on working. */
  public boolean isDraining() {
    return shared.draining;
  }

  public void setDraining(boolean wanted) {
    draining = wanted;
  }

  /** Tells whether its driver was stopped without asking, and none has taken its place. */
  public boolean isLost() {
    return gate.state() == SlotState.LOST;
  }

  /** Tells whether it has no driver now. */
  public boolean isVacant() {
    return gate.state().isVacant();
  }

  /** Tells whether its memory is the host's ordinary memory. */
  public boolean hasHostMemory() {
    return info.kind() == DeviceInfo.Kind.CPU && (info.sharesHostMemory() || standsInForHost());
  }

  public boolean standsInForHost() {
    return info.property(DeviceProperty.STANDS_IN_FOR_HOST) != 0;
  }

  public boolean isRemote() {
    return info.property(DeviceProperty.REMOTE) != 0;
  }

  /** Returns its driver's {@code ol_platform_backend_t}, which is 0 for an unknown one. */
  public int backend() {
    return backend;
  }

  public ImageFormats formats() {
    return formats;
  }

  public boolean accepts(DeviceImage image) {
    Driver current = shared.driver;
    return current != null && current.accepts(shared.info, image);
  }

  /** Returns the first of a file's images that the device can run. */
  public DeviceImage choose(List<DeviceImage> images) {
    if (shared.isVacant()) {
      throw shared.gone();
    }
    for (DeviceImage image : images) {
      if (accepts(image)) {
        return image;
      }
    }
    throw ImageFormats.misfit(images, info.uid() + " runs " + info.target());
  }

  /** Returns the queues of the device, and opens it on first use. */
  public DeviceQueues queues() {
    OpenDevice device = enter();
    leave();
    return device.queues();
  }

  /** Runs an action inside the gate. */
  public void inside(Consumer<OpenDevice> action) {
    OpenDevice device = enter();
    try {
      action.accept(device);
    } finally {
      leave();
    }
  }

  /** Enters the gate, opening the device on first use. Call {@link #leave} on the same thread. */
  public OpenDevice enter() {
    settle();
    if (!gate.enter(SlotState.Errand.NEW_CALL)) {
      throw gone();
    }
    OpenDevice device = open;
    if (device != null) {
      refuseIfFaulted(device);
      return device;
    }
    try {
      return openOnce();
    } catch (Throwable failure) {
      gate.leave();
      throw OffloadException.from(failure).within("cannot open " + info.uid());
    }
  }

  /** Enters for something that was made on {@code expected}, and is gone if that is. */
  public void enter(OpenDevice expected) {
    enter(expected, SlotState.Errand.NEW_CALL);
  }

  public void leave() {
    gate.leave();
  }

  /** Runs a release inside the gate, unless the device has gone and taken everything with it. */
  public void ifStillOpen(OpenDevice expected, Runnable release) {
    if (tryEnter(expected, SlotState.Errand.NEW_CALL)) {
      try {
        release.run();
      } finally {
        leave();
      }
    }
  }

  /** Frees what has been closed and whose last queued use is over. It does not wait for work. */
  public void reclaim() {
    settle();
    OpenDevice device = open;
    if (device != null) {
      device.queues().reclaim();
    }
  }

  /** Returns the device if it has been opened, for counts that need no gate. */
  public @Nullable OpenDevice peek() {
    return open;
  }

  /** Lists what programs hold here, such as "2 buffers"; empty if nothing would be lost. */
  public String holdings() {
    reclaim();
    OpenDevice device = open;
    return device == null ? "" : device.holdings();
  }

  /** Likewise, with what is held in each worker. */
  public String holdingsEverywhere() {
    return Stream.concat(Stream.of(this), standIns.stream())
        .map(DeviceSlot::holdings)
        .filter(held -> !held.isEmpty())
        .collect(Collectors.joining(", "));
  }

  /** Returns the failure for a use of what was on this device before its driver went. */
  public OffloadException gone() {
    if (workplace != null) {
      return workplace.lastLoss().within(info.uid() + " is lost");
    }
    return new OffloadException(
        ErrorCode.INVALID_DEVICE,
        info.uid()
            + (gate.state() == SlotState.CLOSED
                ? " is closed: the " + driverName + " driver was removed"
                : " is lost: the " + driverName + " driver was stopped"));
  }

  void enter(OpenDevice expected, SlotState.Errand errand) {
    if (!tryEnter(expected, errand)) {
      throw gone();
    }
    refuseIfFaulted(expected);
  }

  boolean tryEnter(OpenDevice expected, SlotState.Errand errand) {
    if (!gate.enter(errand)) {
      return false;
    }
    if (!expected.equals(open)) {
      gate.leave();
      return false;
    }
    return true;
  }

  void setMetered(boolean wanted) {
    meter = wanted ? new Meter() : null;
  }

  /** Counts a failure, and returns it. */
  OffloadException counting(OffloadException failure) {
    Meter current = meter();
    if (current != null) {
      current.failed(failure.code());
    }
    return failure;
  }

  public boolean staysInUse(Duration time) {
    return !gate.awaitEmpty(Deadline.after(time));
  }

  boolean awaitIdleQueues(Deadline deadline) {
    OpenDevice device = open;
    return device == null || device.queues().awaitIdle(deadline);
  }

  /** Returns whether no call was inside and no queue at work by the deadline. The gate is shut. */
  boolean awaitRest(Deadline deadline) {
    return gate.awaitEmpty(deadline) && awaitIdleQueues(deadline);
  }

  /** Runs all that has waited for the work of a device that is now at rest. */
  void retire() {
    OpenDevice device = open;
    if (device != null) {
      device.queues().retire();
    }
  }

  /** Lets calls in again after a change, unless that has left the slot vacant. */
  void resume() {
    if (!isVacant() && gate.state() != SlotState.ACTIVE) {
      gate.moveTo(SlotState.ACTIVE);
    }
  }

  long driverBundleId() {
    return driverBundleId;
  }

  void setDriverBundleId(long bundleId) {
    driverBundleId = bundleId;
  }

  /** Lets a new call have a fresh worker, if the last one has just ended. */
  private void settle() {
    if (workplace != null) {
      workplace.settle();
    }
  }

  /** Returns the open device, if there is one, which the slot then no longer has. */
  synchronized @Nullable OpenDevice takeOpen() {
    OpenDevice device = open;
    open = null;
    return device;
  }

  synchronized void setDriver(@Nullable Driver next) {
    driver = next;
  }

  private void refuseIfFaulted(OpenDevice device) {
    OffloadException fault = device.fault();
    if (fault != null) {
      gate.leave();
      throw new OffloadException(fault.code(), fault.getMessage());
    }
  }

  private OpenDevice openOnce() {
    synchronized (opening) {
      OpenDevice device = open;
      if (device != null) {
        return device;
      }
      Driver current = driver;
      if (current == null) {
        throw gone();
      }
      Device opened = current.open(shared.info);
      Worker worker = current instanceof Workplace.Shift shift ? shift.worker() : null;
      device = new OpenDevice(this, opened, worker, idleLimitBytes, rpc);
      if (!publish(device, current)) {
        device.close();
        throw gone();
      }
      if (log.shows(Topic.DEVICE)) {
        log.trace(Topic.DEVICE, "opened " + info.uid() + ", " + info.name());
      }
      return device;
    }
  }

  /** A forced stop may have given up waiting for the opening. */
  private synchronized boolean publish(OpenDevice device, Driver opener) {
    if (!opener.equals(driver)) {
      return false;
    }
    open = device;
    return true;
  }
}
