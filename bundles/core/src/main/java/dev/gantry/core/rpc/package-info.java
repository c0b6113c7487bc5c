/** Ties the programs whose kernels call the host to the service that answers them. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.rpc;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
