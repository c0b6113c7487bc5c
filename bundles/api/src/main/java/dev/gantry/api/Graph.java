package dev.gantry.api;

import org.osgi.annotation.versioning.ProviderType;

/**
 * Copies, fills and launches with their dependences, recorded once and run by {@link Queue#replay}
 * any number of times. Nodes that do not depend on each other may run at the same time. Nothing can
 * be added after the first replay.
 */
@ProviderType
public interface Graph extends AutoCloseable {
  /** One recorded command, for later ones to depend on. */
  @ProviderType
  interface Node {}

  /**
   * Records a copy of all of {@code source}. At most one side may be beyond this device, in host
   * memory.
   */
  Node copy(Buffer destination, Buffer source, Node... after);

  /** Records setting every byte of a buffer. */
  Node fill(Buffer destination, byte value, Node... after);

  /** Records a launch. */
  Node launch(Launch launch, Node... after);

  /** Releases it; replays that were submitted still run. */
  @Override
  void close();
}
