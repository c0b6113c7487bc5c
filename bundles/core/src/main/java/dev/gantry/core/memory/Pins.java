package dev.gantry.core.memory;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.Pinning;

/** The host ranges that are locked for a device. Locking part of a locked range only counts. */
public final class Pins {
  private static final class Pin {
    final long hostAddress;
    final long sizeBytes;
    final long deviceAddress;
    long users;

    Pin(long hostAddress, long sizeBytes, long deviceAddress) {
      this.hostAddress = hostAddress;
      this.sizeBytes = sizeBytes;
      this.deviceAddress = deviceAddress;
    }
  }

  private final DriverMemory driver;
  private final AddressIndex<Pin> pins = new AddressIndex<>();

  Pins(DriverMemory driver) {
    this.driver = driver;
  }

  /** Returns the device's address for the range. */
  public synchronized long pin(long hostAddress, long sizeBytes) {
    if (hostAddress <= 0 || sizeBytes <= 0 || sizeBytes > SizeClasses.MAX_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE, "cannot lock " + sizeBytes + " bytes at " + Log.hex(hostAddress));
    }
    long end = hostAddress + sizeBytes;
    Pin pin = pins.floor(end - 1);
    if (pin == null || pin.hostAddress + pin.sizeBytes <= hostAddress) {
      pin = new Pin(hostAddress, sizeBytes, pinning().pin(hostAddress, sizeBytes));
      pins.add(hostAddress, pin);
    } else if (pin.hostAddress > hostAddress || pin.hostAddress + pin.sizeBytes < end) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "the range partly overlaps the "
              + pin.sizeBytes
              + " bytes locked at "
              + Log.hex(pin.hostAddress));
    }
    pin.users++;
    return pin.deviceAddress + hostAddress - pin.hostAddress;
  }

  public synchronized void unpin(long hostAddress) {
    Pin pin = pins.floor(hostAddress);
    if (pin == null || hostAddress - pin.hostAddress >= pin.sizeBytes) {
      throw new OffloadException(ErrorCode.NOT_FOUND, Log.hex(hostAddress) + " is not locked");
    }
    if (--pin.users == 0) {
      pins.remove(pin.hostAddress);
      pinning().unpin(pin.hostAddress, pin.sizeBytes);
    }
  }

  public synchronized int count() {
    return pins.size();
  }

  synchronized void close() {
    Releases.each(pins.values(), pin -> pinning().unpin(pin.hostAddress, pin.sizeBytes));
  }

  private Pinning pinning() {
    Pinning pinning = driver.pinning();
    if (pinning == null) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "the device cannot lock host memory");
    }
    return pinning;
  }
}
