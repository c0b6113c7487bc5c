package dev.gantry.spi;

/**
 * A variable of a loaded program.
 *
 * @param deviceAddress where it lives on the device
 * @param sizeBytes its size according to the image
 */
public record Global(long deviceAddress, long sizeBytes) {}
