/** The ABIs of MPI. Exported to Gantry's own bundles; not a public API. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
@Header(name = "Bundle-Category", value = "runtime")
@Header(name = "Gantry-Start", value = "needed")
package dev.gantry.mpi;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.bundle.Header;
import org.osgi.annotation.versioning.Version;
