/**
 * What serves the calls that a running kernel makes to the host. The kernel's side is {@code
 * gantry/rpc.h}.
 */
@Export
@Version("1.0.0")
package dev.gantry.spi.rpc;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
