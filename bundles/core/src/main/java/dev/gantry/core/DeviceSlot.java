package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.events.Events;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Handover;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The place of one device. It outlives its driver, so device numbers never change. */
public final class DeviceSlot {
  private static final Duration FORCED_LIMIT = Duration.ofSeconds(2);

  private enum State {
    ACTIVE,
    /** Its driver is being removed or replaced; calls wait at the gate. */
    DRAINING,
    /** Its driver was removed while nothing was held. */
    CLOSED,
    /** Its driver was stopped without asking. */
    LOST
  }

  private final int number;
  private final String driverName;
  private final DeviceInfo info;
  private final long idleLimitBytes;
  private final Log log;
  private final PendingWork pendingWork;
  private final CallServing callServing;
  private final Events events;
  private final Gate gate = new Gate();
  private volatile State state = State.ACTIVE;
  private volatile @Nullable Driver driver;
  private volatile @Nullable OpenDevice open;
  private volatile @Nullable Thread drainer;
  private volatile @Nullable Meter meter;
  private volatile boolean withheld;

  DeviceSlot(
      int number,
      String driverName,
      Driver driver,
      DeviceInfo info,
      long idleLimitBytes,
      DeviceRegistry registry) {
    this.number = number;
    this.driverName = driverName;
    this.driver = driver;
    this.info = info;
    this.idleLimitBytes = idleLimitBytes;
    log = registry.log();
    pendingWork = registry.pendingWork();
    callServing = registry.callServing();
    events = registry.events();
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

  public Events events() {
    return events;
  }

  /** Returns null unless the device is being watched. */
  public @Nullable Meter meter() {
    return meter;
  }

  void setMetered(boolean wanted) {
    meter = wanted ? new Meter() : null;
  }

  /** Counts a failure, and returns it. */
  OffloadException counting(OffloadException failure) {
    Meter current = meter;
    if (current != null) {
      current.failed(failure.code());
    }
    return failure;
  }

  /** Tells whether an operator wants nothing new made on it. What it has goes on working. */
  public boolean isWithheld() {
    return withheld;
  }

  public void setWithheld(boolean wanted) {
    withheld = wanted;
  }

  /** Tells whether its driver was stopped without asking, and none has taken its place. */
  public boolean isLost() {
    return state == State.LOST;
  }

  PendingWork pendingWork() {
    return pendingWork;
  }

  CallServing callServing() {
    return callServing;
  }

  /** Tells whether its memory is the host's ordinary memory. */
  public boolean hasHostMemory() {
    return info.kind() == DeviceInfo.Kind.CPU && info.sharesHostMemory();
  }

  public boolean isRemote() {
    return info.property(DeviceProperty.REMOTE) != 0;
  }

  /** Tells whether it has no driver now. */
  public boolean isVacant() {
    return driver == null;
  }

  public boolean accepts(DeviceImage image) {
    Driver current = driver;
    return current != null && current.accepts(info, image);
  }

  public void requireAccepts(DeviceImage image) {
    if (!accepts(image)) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the image is for " + image.target() + ", and " + info.uid() + " runs " + info.target());
    }
  }

  /** Tells whether this device's own copies can reach another's memory, which it has to hold. */
  boolean reaches(DeviceSlot peer) {
    if (!driverName.equals(peer.driverName)) {
      return false;
    }
    OpenDevice device = enter();
    try {
      return device.connect(peer.info);
    } finally {
      leave();
    }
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
    if (!gate.tryEnter() && !waitAtGate()) {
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
    if (!tryEnter(expected)) {
      throw gone();
    }
    refuseIfFaulted(expected);
  }

  public void leave() {
    gate.leave();
  }

  /** Runs a release inside the gate, unless the device has gone and taken everything with it. */
  public void ifStillOpen(OpenDevice expected, Runnable release) {
    if (tryEnter(expected)) {
      try {
        release.run();
      } finally {
        leave();
      }
    }
  }

  /** Does {@link #ifStillOpen} once the work that is queued now, on any device, is over. */
  public void releaseLater(OpenDevice expected, Runnable release) {
    pendingWork.afterwards(() -> ifStillOpen(expected, release));
  }

  /** Returns the device if it has been opened, for counts that need no gate. */
  public @Nullable OpenDevice peek() {
    return open;
  }

  /** Returns the failure for a use of what was on this device before its driver went. */
  public OffloadException gone() {
    return new OffloadException(
        ErrorCode.INVALID_DEVICE,
        info.uid()
            + (state == State.CLOSED
                ? " is closed: the " + driverName + " driver was removed"
                : " is lost: the " + driverName + " driver was stopped"));
  }

  /** Holds back all threads but this one, and returns whether the device came to rest in time. */
  boolean drain(Duration limit) {
    drainer = Thread.currentThread();
    state = State.DRAINING;
    return comeToRest(limit);
  }

  void resume() {
    drainer = null;
    if (driver != null) {
      state = State.ACTIVE;
      gate.open();
    }
  }

  /** Lists what programs hold here, such as "2 buffers"; empty if nothing would be lost. */
  public String holdings() {
    OpenDevice device = open;
    return device == null ? "" : device.holdings();
  }

  /**
   * Gets a drained slot ready for another version of its driver.
   *
   * @param undo gets what has to be run if the result never is
   */
  Runnable prepareHandover(Driver successor, DeviceInfo listed, List<Runnable> undo) {
    OpenDevice device = open;
    if (device == null) {
      return () -> driver = successor;
    }
    Device opened = successor.open(listed);
    Runnable discard =
        () -> opened.extension(Handover.class).ifPresentOrElse(Handover::abandon, opened::close);
    undo.add(discard);
    Runnable handover = device.prepareHandover(opened);
    if (handover == null && !holdings().isEmpty()) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the two versions cannot hand over, and " + info.uid() + " holds " + holdings());
    }
    return () -> {
      driver = successor;
      if (handover != null) {
        handover.run();
      } else {
        discard.run();
        release();
      }
    };
  }

  /** Ends a drained slot that holds nothing. */
  void close() {
    driver = null;
    state = State.CLOSED;
    release();
  }

  /** Ends the slot because its driver has gone. What a kernel may still touch is not freed. */
  void lose() {
    driver = null;
    state = State.LOST;
    boolean still = comeToRest(FORCED_LIMIT);
    OpenDevice device = open;
    if (device == null || (still && !device.allocations().anyUsedByHost())) {
      release();
      return;
    }
    open = null;
    if (still) {
      device.disown();
    }
    log.warning(
        "the "
            + driverName
            + " driver stopped while "
            + info.uid()
            + " was in use, so that device's memory stays allocated");
  }

  /** Gives a vacant slot to a driver of the same name. The device starts empty. */
  void refill(Driver successor) {
    driver = successor;
    resume();
  }

  private void refuseIfFaulted(OpenDevice device) {
    OffloadException fault = device.fault();
    if (fault != null) {
      gate.leave();
      throw new OffloadException(fault.code(), fault.getMessage());
    }
  }

  private boolean tryEnter(OpenDevice expected) {
    if (!gate.tryEnter() && !waitAtGate()) {
      return false;
    }
    if (!expected.equals(open)) {
      gate.leave();
      return false;
    }
    return true;
  }

  private boolean waitAtGate() {
    if (Thread.currentThread().equals(drainer)) {
      gate.enterAnyway();
      return true;
    }
    for (int attempt = 0;
        state == State.DRAINING || state == State.ACTIVE;
        attempt = Backoff.pause(attempt)) {
      if (gate.tryEnter()) {
        return true;
      }
    }
    return false;
  }

  private boolean comeToRest(Duration limit) {
    boolean empty = gate.shut(limit);
    OpenDevice device = open;
    return empty && (device == null || device.queues().awaitStill(limit));
  }

  private void release() {
    OpenDevice device = open;
    open = null;
    try {
      if (device != null) {
        device.close();
      }
    } catch (RuntimeException | LinkageError failure) {
      log.error(OffloadException.from(failure).within("cannot close " + info.uid()));
    }
  }

  private synchronized OpenDevice openOnce() {
    OpenDevice device = open;
    if (device == null) {
      Driver current = driver;
      if (current == null) {
        throw gone();
      }
      device = new OpenDevice(this, current.open(info), idleLimitBytes);
      open = device;
      if (log.shows(Topic.DEVICE)) {
        log.trace(Topic.DEVICE, "opened " + info.uid() + ", " + info.name());
      }
    }
    return device;
  }
}
