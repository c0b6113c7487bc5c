package dev.gantry.spi;

import dev.gantry.Priority;
import org.osgi.annotation.versioning.ConsumerType;

/** A device extension for queues that it serves sooner or later than others. */
@ConsumerType
public interface Priorities {
  /** Creates a queue, as {@link Device#createQueue} does. */
  Queue createQueue(Priority priority);
}
