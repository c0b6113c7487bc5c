package dev.gantry.openmp.mapping;

/**
 * A range of a device's memory that a kernel may use.
 *
 * @param base the address from which the program indexes it
 */
public record DeviceRange(long address, long base, long sizeBytes) {}
