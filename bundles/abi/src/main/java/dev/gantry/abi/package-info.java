/** The one upcall by which C enters Java. */
@Header(name = "Bundle-Category", value = "runtime")
package dev.gantry.abi;

import org.osgi.annotation.bundle.Header;
