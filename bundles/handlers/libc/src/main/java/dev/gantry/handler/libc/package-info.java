/** The C library for kernels. */
@Header(name = "Gantry-Start", value = "rpc")
package dev.gantry.handler.libc;

import org.osgi.annotation.bundle.Header;
