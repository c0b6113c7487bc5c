/**
 * What any GPU driver needs. Extend {@link dev.gantry.driver.kit.StreamDevice}, and give it the
 * vendor's in-order stream as a {@link dev.gantry.driver.kit.CommandStream}. {@link
 * dev.gantry.driver.kit.VendorLibrary} opens the vendor's library, and {@code dev.gantry.image}
 * finds an image's kernels. {@code launcher/examples/opencl} is a whole driver that is built so.
 */
@Export
@Version("1.1.0")
package dev.gantry.driver.kit;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
