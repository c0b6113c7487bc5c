/** Starts workers, and is what runs in them. */
@Header(name = "Bundle-Category", value = "runtime")
@Header(name = "Gantry-Start", value = "isolation")
package dev.gantry.isolation;

import org.osgi.annotation.bundle.Header;
