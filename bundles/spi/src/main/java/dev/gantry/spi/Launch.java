package dev.gantry.spi;

import org.osgi.annotation.versioning.ProviderType;

/**
 * The arguments and shape of one launch. The caller reuses the object and the argument block, so a
 * driver reads all that it needs before {@link Commands#launch} returns.
 */
@ProviderType
public interface Launch {
  /** Returns the host address of the kernel's parameters, each at its natural alignment. */
  long argumentsAddress();

  /** Returns the size of the parameters. */
  int argumentsBytes();

  /** Returns the number of groups along axis 0, 1 or 2; at least 1. */
  int groups(int axis);

  /** Returns the number of threads in a group along axis 0, 1 or 2; at least 1. */
  int threads(int axis);

  /** Returns the size of the memory that a group's threads share, beyond the kernel's own. */
  int dynamicSharedBytes();
}
