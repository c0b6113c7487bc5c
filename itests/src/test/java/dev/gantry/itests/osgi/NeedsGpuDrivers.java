package dev.gantry.itests.osgi;

/** Only these tests get the GPUs' drivers, so that the others know which devices there are. */
public interface NeedsGpuDrivers {}
