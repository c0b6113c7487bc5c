package dev.gantry.spi;

import dev.gantry.DeviceInfo;
import org.osgi.annotation.versioning.ConsumerType;

/** The work that a device does. {@link Queue} starts it; {@link Immediate} also finishes it. */
@ConsumerType
public interface Commands {
  /** Copies from the host. */
  void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes);

  /** Copies to the host. */
  void copyToHost(long hostAddress, long deviceAddress, long sizeBytes);

  /** Copies between two ranges of this device. */
  void copyOnDevice(long toAddress, long fromAddress, long sizeBytes);

  /**
   * Copies between this device and one that {@link PeerCopy} has connected, in either direction.
   * The default suits devices whose addresses are all distinct.
   */
  default void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    copyOnDevice(toAddress, fromAddress, sizeBytes);
  }

  /** Sets every byte of a device range. */
  void fill(long deviceAddress, byte value, long sizeBytes);

  /** Runs a kernel of this device. */
  void launch(Kernel kernel, Launch launch);
}
