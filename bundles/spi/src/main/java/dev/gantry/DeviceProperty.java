package dev.gantry;

/** The numbers that a driver may know of a device. Later versions may add more. */
public enum DeviceProperty {
  /** The most threads that one group can have. */
  MAX_THREADS_PER_GROUP,
  /** The most memory that the threads of one group can share. */
  SHARED_BYTES_PER_GROUP,
  /** The highest clock rate of its processors. */
  CLOCK_MHZ,
  /** The clock rate of its memory. */
  MEMORY_CLOCK_MHZ,
  /** Its maker's PCI number. */
  VENDOR_ID,
  /** How many threads run in step. */
  THREADS_PER_WARP,
  /** The most threads that a compute unit holds at once. */
  MAX_THREADS_PER_COMPUTE_UNIT,
  /** The most groups along axis 0. */
  MAX_GROUPS,
  /** How many groups a loop gets if the program does not say. */
  PREFERRED_GROUPS,
  /** How many threads each of those gets. */
  PREFERRED_THREADS_PER_GROUP,
  /** The rate of the steady clock that kernels read. */
  TIMER_HERTZ,
  /** 1 if OpenMP should use the host's storage instead of making copies, as on an APU. */
  MAPS_IN_PLACE,
  /**
   * 1 if it is another process's. Its kernels reach no pinned memory, and it has no shared memory.
   */
  REMOTE,
  /**
   * 1 if an allocation of shared memory moves between the host and the device as a whole, so that
   * two buffers must not lie in one.
   */
  MIGRATES_WHOLE_ALLOCATIONS,
  /**
   * 1 if its kernels run in a tenant's worker process. A handler must not take what they send for
   * an address of this process.
   */
  ISOLATED,
  /**
   * 1 if it is this machine's processor, whose memory the host can reach although its kernels
   * cannot reach the host's. OpenMP takes such devices in place of the ordinary host devices,
   * unless the program requires shared memory. The other APIs do not list them.
   *
   * @since 1.2
   */
  STANDS_IN_FOR_HOST
}
