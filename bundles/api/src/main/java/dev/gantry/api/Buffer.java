package dev.gantry.api;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/** A range of a device's memory: an allocation, a part of one, or a program's global. */
@ProviderType
public interface Buffer extends Pointer, AutoCloseable {
  /** Returns the device that it belongs to. */
  Device device();

  /** Returns the kind of its memory. */
  MemoryKind kind();

  /**
   * {@inheritDoc} Gantry does not see what is done with it, so keep the buffer open until that work
   * is over.
   */
  @Override
  long address();

  /** Returns its size, which may be 0. */
  long sizeBytes();

  /**
   * Returns a view of a part. It lives as long as this buffer, and closing it ends only the view.
   */
  Buffer slice(long offset, long sizeBytes);

  /**
   * Returns pinned or shared memory as a segment, which is closed with the buffer.
   *
   * @throws OffloadException for device memory, which the host reaches only by copies
   */
  MemorySegment segment();

  /**
   * Copies all of a heap or native segment to the start of this buffer, and returns when that is
   * done. It does not wait for any queue.
   *
   * @return this buffer
   */
  Buffer write(MemorySegment source);

  /**
   * Fills a heap or native segment from the start of this buffer. It does not wait for any queue.
   */
  void read(MemorySegment destination);

  /**
   * Frees an allocation, once the queued work that was given this buffer is over. It does not wait.
   * Keep a buffer open while a kernel may reach it through an address that is stored elsewhere.
   */
  @Override
  void close();
}
