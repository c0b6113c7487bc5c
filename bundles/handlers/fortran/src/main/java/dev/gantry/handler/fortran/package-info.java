/** Fortran's output for kernels. */
@Header(name = "Gantry-Start", value = "rpc")
package dev.gantry.handler.fortran;

import org.osgi.annotation.bundle.Header;
