package dev.gantry.core;

import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.DeviceInfo;
import dev.gantry.spi.Driver;
import dev.gantry.spi.ErrorCode;
import dev.gantry.spi.OffloadException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The place of one device. It outlives its driver, so device numbers never change. */
public final class DeviceSlot {
  private static final Duration REMOVAL_LIMIT = Duration.ofSeconds(2);

  private final int number;
  private final String driverName;
  private final DeviceInfo info;
  private final long idleLimitBytes;
  private final Log log;
  private final Gate gate = new Gate();
  private volatile @Nullable Driver driver;
  private volatile @Nullable OpenDevice open;

  DeviceSlot(
      int number, String driverName, Driver driver, DeviceInfo info, long idleLimitBytes, Log log) {
    this.number = number;
    this.driverName = driverName;
    this.driver = driver;
    this.info = info;
    this.idleLimitBytes = idleLimitBytes;
    this.log = log;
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

  public boolean isLost() {
    return driver == null;
  }

  public boolean accepts(DeviceImage image) {
    Driver current = driver;
    return current != null && current.accepts(info, image);
  }

  /** Enters the gate, opening the device on first use. Call {@link #leave} on the same thread. */
  public OpenDevice enter() {
    if (!gate.tryEnter()) {
      throw lost();
    }
    OpenDevice device = open;
    if (device != null) {
      return device;
    }
    try {
      return openOnce();
    } catch (Throwable failure) {
      gate.leave();
      throw OffloadException.from(failure).within("cannot open " + info.uid());
    }
  }

  public void leave() {
    gate.leave();
  }

  /** Returns the device if it has been opened, for counts that need no gate. */
  public @Nullable OpenDevice peek() {
    return open;
  }

  /** Ends the slot because its driver has gone. What a kernel may still touch is not freed. */
  void lose() {
    driver = null;
    boolean empty = gate.shut(REMOVAL_LIMIT);
    OpenDevice device = open;
    open = null;
    try {
      if (device != null && !(empty && device.close(REMOVAL_LIMIT))) {
        log.warning(
            "the "
                + driverName
                + " driver stopped while "
                + info.uid()
                + " was at work, so that device's memory stays allocated");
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
        throw lost();
      }
      device = new OpenDevice(current.open(info), idleLimitBytes);
      open = device;
      if (log.shows(Topic.DEVICE)) {
        log.trace(Topic.DEVICE, "opened " + info.uid() + ", " + info.name());
      }
    }
    return device;
  }

  private OffloadException lost() {
    return new OffloadException(
        ErrorCode.INVALID_DEVICE,
        info.uid() + " is lost: the " + driverName + " driver was stopped");
  }
}
