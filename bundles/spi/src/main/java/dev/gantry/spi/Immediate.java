package dev.gantry.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A device extension that runs each command on the calling thread and returns when it is done.
 * Several threads may call at once. The runtime prefers it to a queue whenever it would only wait.
 */
@ConsumerType
public interface Immediate extends Commands {}
