package dev.gantry.launcher;

import dev.gantry.core.config.Declaration;
import dev.gantry.launcher.framework.BundleJars;
import java.util.List;

/** For commands that need no framework. */
final class KnownBundles {
  private KnownBundles() {}

  /** Returns the declarations of the bundles that a program of this user would have. */
  static List<Declaration> ofThisUser() {
    return UserPlugins.catalogOfRun(BundleJars.ofInstallation()).all();
  }
}
