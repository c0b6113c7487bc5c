/** The borrowing side: devices whose commands go to a server. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.lending.client;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
