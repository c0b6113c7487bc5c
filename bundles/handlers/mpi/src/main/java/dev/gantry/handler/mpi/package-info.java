/** MPI for kernels. */
@Header(name = "Gantry-Start", value = "rpc")
package dev.gantry.handler.mpi;

import org.osgi.annotation.bundle.Header;
