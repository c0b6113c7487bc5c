/**
 * Native memory and C calls by plain {@code long} addresses, so that warm paths allocate nothing.
 * Nothing here checks an address: a wrong one ends the process.
 */
@Export
@Version("1.0.0")
package dev.gantry.spi.ffi;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
