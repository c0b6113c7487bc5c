package dev.gantry.itests.osgi;

/**
 * Marks a test whose framework also gets the container and console bundles, and what they work
 * with.
 */
interface NeedsContainer {}
