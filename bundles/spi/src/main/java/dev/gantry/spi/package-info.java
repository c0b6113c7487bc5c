/**
 * What a driver implements. A driver translates calls and nothing more: the runtime validates
 * arguments, pools memory and queues, and decides policy. Addresses are {@code long}s, and every
 * failure is an {@link dev.gantry.OffloadException}.
 */
@Export
@Version("1.1.0")
package dev.gantry.spi;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
