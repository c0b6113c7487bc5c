/** The ABIs of MPI. Exported to Gantry's own bundles; not a public API. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.mpi;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
