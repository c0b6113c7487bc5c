package dev.gantry.core.config;

import dev.gantry.OffloadException;
import java.util.List;

/**
 * The declarations of the bundles that are there now. A launcher that installs bundles only when
 * they are needed offers this as a service before core starts. In a container there is no such
 * service, and the installed bundles are all that there are.
 */
public interface Declarations {
  List<Declaration> all();

  /**
   * Throws an {@link OffloadException} that names the bundle and the cause if its targets, image
   * formats, compiler flags or settings are damaged.
   */
  static void check(Declaration bundle) {
    Targets.of(bundle);
    ImageFormat.of(bundle);
    CompilerFlags.of(bundle);
    Setting.of(bundle);
  }
}
