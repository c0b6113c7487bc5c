package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/**
 * Runs work in order, apart from the caller. A submission waits only when it is tens of thousands
 * of commands ahead of the device. Once some work has failed, nothing more runs and every call but
 * {@link #close} throws that failure. The submitting methods return this queue.
 */
@ProviderType
public interface Queue extends AutoCloseable {
  /** Returns the device that it runs on. */
  Device device();

  /**
   * Returns its {@code CUstream}, {@code hsa_queue_t} or {@code ze_command_list_handle_t}, which
   * lasts until it is closed or the driver is updated. Work that a vendor's library puts there runs
   * in order with this queue's, and events and {@link #finish} cover it. It can overtake work that
   * waits on the host, behind {@link #call}, {@link #waitFor} or a kernel that calls the host, so
   * finish the queue after those.
   *
   * @throws dev.gantry.OffloadException as {@link Device#nativeHandles} does
   */
  long nativeHandle();

  /**
   * Copies all of {@code source} to the start of {@code destination}. They may be of any devices.
   */
  Queue copy(Buffer destination, Buffer source);

  /** Repeats a pattern over a buffer of this device, whose size is a multiple of the pattern's. */
  Queue fill(Buffer destination, byte... pattern);

  /** Runs a kernel of this device. */
  Queue launch(Launch launch);

  /**
   * Runs a function on some host thread. It must not wait for this queue; if it throws, the queue
   * fails.
   */
  Queue call(Runnable function);

  /** Runs a graph of this device, after the work before it and before the work after it. */
  Queue replay(Graph graph);

  /** Holds back later work until an event of any queue is done. */
  Queue waitFor(Event event);

  /** Returns an event that is done when all that was submitted so far is. */
  Event record();

  /** Tells whether all that was submitted is done. */
  boolean isIdle();

  /** Waits for all that was submitted. An interrupt does not end the wait. */
  void finish();

  /** Waits for its work, and releases it. Every thread that calls this waits. */
  @Override
  void close();
}
