package dev.gantry.core.config;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;

/** The one form of message for a damaged declaration. */
final class Damage {
  private Damage() {}

  /** The place is a header or a folder of the bundle. */
  static OffloadException in(Declaration bundle, String place, Exception cause) {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        "the bundle "
            + bundle.symbolicName()
            + " has a damaged "
            + place
            + ": "
            + cause.getMessage(),
        cause);
  }
}
