package dev.gantry.spi;

import dev.gantry.DeviceProperty;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The extension of a device with {@link DeviceProperty#REMOTE}, where each wait costs a round trip
 * and kernels cannot reach this process's memory.
 */
@ConsumerType
public interface RemoteAccess {
  /**
   * An array with an element for each port.
   *
   * @param offset where it starts in its block
   * @param elementBytes the size of an element
   */
  record Part(long offset, int elementBytes) {}

  /**
   * A block in which kernels and the host take turns at ports. Each side has a flag of four bytes
   * for each port, which it changes after it has written its parts of that port.
   *
   * @param sizeBytes the size of the block
   * @param ports how many ports it has
   * @param deviceFlags where the kernels' flags start
   * @param hostFlags where the host's flags start
   * @param toHost what kernels write
   * @param toDevice what the host writes
   */
  record Layout(
      long sizeBytes,
      int ports,
      long deviceFlags,
      long hostFlags,
      List<Part> toHost,
      List<Part> toDevice) {}

  /** A block's counterpart beside the device. Its methods do not throw if the device is lost. */
  interface Mirror extends AutoCloseable {
    /** Returns the address by which kernels know it. */
    long deviceAddress();

    /**
     * Sets four bytes of the counterpart directly, without waiting for a port to be handed over.
     */
    void write(long offset, int value);

    /** Releases it, and leaves the host's block alone from then on. */
    @Override
    void close();
  }

  /**
   * Starts a small copy that nobody waits for. It has read the host's bytes when it returns, and
   * comes before every command that is later submitted to any queue of the device.
   */
  void post(long deviceAddress, long hostAddress, long sizeBytes);

  /**
   * Gives a block whose flags are 0 a zeroed counterpart, and carries each change of a flag to the
   * other side with its port's parts. A kernel's changes arrive before its launch is over.
   */
  Mirror mirror(long hostAddress, Layout layout);
}
