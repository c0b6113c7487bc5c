package dev.gantry.spi;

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

  /** Sets every byte of a device range. */
  void fill(long deviceAddress, byte value, long sizeBytes);

  /** Runs a kernel of this device. */
  void launch(Kernel kernel, Launch launch);
}
