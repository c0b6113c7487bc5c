package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A target region or a data directive. {@code target data} is one that enters and one that exits.
 */
@ProviderType
public interface Target extends Scope {
  /** The constructs. */
  enum Kind {
    /** Runs a kernel. */
    REGION,
    /** Maps. */
    ENTER_DATA,
    /** Unmaps. */
    EXIT_DATA,
    /** Copies what is mapped. */
    UPDATE
  }

  /** Returns which construct it is. */
  Kind kind();

  /** Tells whether it has a {@code nowait} clause. */
  boolean isNowait();
}
