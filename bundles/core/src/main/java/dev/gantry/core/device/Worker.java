package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.LongWork;
import dev.gantry.spi.Device;
import org.jspecify.annotations.Nullable;

/** A process that runs one driver for one tenant. Nothing that it says is trusted. */
public interface Worker {
  /** Starts workers. The isolation bundle provides it. */
  interface Starter {
    /**
     * Returns a worker that has the driver of a bundle, or throws.
     *
     * @param afterEnd runs once the process of a worker that was returned is gone, on a thread that
     *     holds no lock
     */
    Worker start(long driverBundleId, String driverName, String tenantName, Runnable afterEnd);
  }

  long pid();

  /** Opens one of the driver's devices there. */
  Device open(DeviceInfo device);

  /** Tells whether a range lies in memory that both processes have at the same address. */
  boolean shares(long address, long sizeBytes);

  /** Returns the address by which kernels know shared memory, or 0 if they cannot reach it. */
  long kernelAddressOf(long address);

  /**
   * Keeps the shared memory mapped here, even after the worker's end, until the result is run. An
   * open device does so too.
   */
  Runnable holdMemory();

  /** Returns why it has ended or is ending, or null. */
  @Nullable OffloadException loss();

  /** Ends it, unless it has a {@link #loss} already. It does not wait. */
  void end(String reason);

  /** Gives the system its shared memory back, which stays mapped. Call it only after the end. */
  void discardMemory();

  /** Returns the work that has lasted longest since an earlier call has seen it begun, or null. */
  @Nullable LongWork longestWork();
}
