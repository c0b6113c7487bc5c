/**
 * What any GPU driver needs. Extend {@link dev.gantry.driver.kit.StreamDevice}, and give it the
 * vendor's in-order stream as a {@link dev.gantry.driver.kit.CommandStream}.
 */
@Export
@Version("1.0.0")
package dev.gantry.driver.kit;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
