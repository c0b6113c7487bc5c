package dev.gantry.api;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** A device, as one {@link Gantry} sees it. It is opened on first use. */
@ProviderType
public interface Device extends AutoCloseable {
  /** Returns its number, which no other device ever has in this process. */
  int number();

  /** Returns the name of its driver, such as {@code host}. */
  String driver();

  /** Returns its properties. */
  DeviceInfo info();

  /**
   * Returns the handles with which a vendor's library, such as cuBLAS, works on this device.
   *
   * @throws OffloadException with {@link dev.gantry.ErrorCode#UNSUPPORTED} if the device is in
   *     another process, or its driver has none
   */
  NativeHandles nativeHandles();

  /** Allocates device memory, whose content is undefined. */
  default Buffer allocate(long sizeBytes) {
    return allocate(MemoryKind.DEVICE, sizeBytes);
  }

  /** Allocates memory of any kind, whose content is undefined. */
  Buffer allocate(MemoryKind kind, long sizeBytes);

  /**
   * Loads an image from a file, such as {@code gantry cc --kernel} makes. Of one for several chips
   * it takes the code that suits this device best.
   */
  Program load(Path image);

  /** Loads an image from a resource, such as {@link Class#getResource} finds. */
  Program load(URL image);

  /** Loads an image from memory, which is not needed afterwards. */
  Program load(MemorySegment image);

  /** Makes a queue. */
  default Queue newQueue() {
    return newQueue(Priority.NORMAL);
  }

  /** Makes a queue that a busy device serves sooner or later than others, if it can. */
  Queue newQueue(Priority priority);

  /** Makes an empty graph. */
  Graph newGraph();

  /**
   * Gives a segment corresponding storage here until the mapping is closed, by OpenMP's rules. If
   * the segment lies within one that is mapped already, it shares that storage and nothing is
   * copied; the copy back happens when the last such mapping closes, if that one asks for it.
   *
   * @throws OffloadException if the segment only partly overlaps a mapped one
   */
  Mapping map(MemorySegment segment, Mapping.Type type);

  /**
   * Releases everything that was made through this object. {@link Gantry#devices} then gives a new
   * one.
   */
  @Override
  void close();
}
