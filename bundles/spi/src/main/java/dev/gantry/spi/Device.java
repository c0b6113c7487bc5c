package dev.gantry.spi;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** An open device. Any thread may call it, and several at once. */
@ConsumerType
public interface Device extends AutoCloseable {
  /**
   * Returns the address of new memory, aligned to a power of two.
   *
   * @throws OffloadException with {@link ErrorCode#OUT_OF_RESOURCES} when there is not enough
   */
  long allocate(MemoryKind kind, long sizeBytes, long alignment);

  /** Frees what {@link #allocate} returned for the same kind and size. No work still uses it. */
  void free(MemoryKind kind, long address, long sizeBytes);

  /**
   * Loads an image that the driver accepted.
   *
   * @param deviceNumber the answer that the code gets when it asks which device it runs on
   * @throws OffloadException with {@link ErrorCode#INVALID_BINARY} when the image is damaged
   */
  Program load(DeviceImage image, int deviceNumber);

  /** Creates a queue. The runtime pools them. */
  Queue createQueue();

  /**
   * Returns why the device can do no more work, as after a kernel's fault. The runtime asks when a
   * queue fails. Releasing what such a device holds must not throw.
   */
  default Optional<OffloadException> fault() {
    return Optional.empty();
  }

  /**
   * Returns an optional ability: {@link Immediate}, {@link Pinning}, {@link PeerCopy}, {@link
   * Timing}, {@link Priorities}, {@link Interop}, {@link Batching}, {@link Handover} or {@link
   * RemoteAccess}. The runtime asks once, when the device opens.
   */
  default <T> Optional<T> extension(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
  }

  /** Releases the device, after its queues, programs and memory. */
  @Override
  void close();
}
