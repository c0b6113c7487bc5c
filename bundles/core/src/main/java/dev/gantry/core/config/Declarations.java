package dev.gantry.core.config;

import java.util.List;

/**
 * The declarations of the bundles that are there now. A launcher that installs bundles only when
 * they are needed offers this as a service before core starts. In a container there is no such
 * service, and the installed bundles are all that there are.
 */
public interface Declarations {
  List<Declaration> all();
}
