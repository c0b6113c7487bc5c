package dev.gantry.core.observe;

/**
 * Work that a device is busy with.
 *
 * @param owner whose it is, or empty
 * @param what such as "the kernel saxpy"
 * @param nanos how long it has been seen to last
 */
public record LongWork(String owner, String what, long nanos) {}
