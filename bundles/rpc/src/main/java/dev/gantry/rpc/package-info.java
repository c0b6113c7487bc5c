/** Gives the calls of running kernels to their handlers. */
@Header(name = "Bundle-Category", value = "runtime")
@Header(name = "Gantry-Start", value = "rpc")
package dev.gantry.rpc;

import org.osgi.annotation.bundle.Header;
