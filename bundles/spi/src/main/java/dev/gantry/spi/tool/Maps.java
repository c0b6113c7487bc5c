package dev.gantry.spi.tool;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** A construct's map clauses at work. A target region has two: around its kernel. */
@ProviderType
public interface Maps extends Scope {
  /** What is done with the items. */
  enum Phase {
    /** They are mapped. */
    ENTER,
    /** They are unmapped. */
    EXIT,
    /** They are copied. */
    UPDATE
  }

  /** Returns the construct. */
  Target target();

  /** Returns what is done with the items. */
  Phase phase();

  /** Returns the items that have storage on the device. */
  List<MapItem> items();
}
