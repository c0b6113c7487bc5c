/** Commands, health, metrics and the page. */
@Header(name = "Bundle-Category", value = "runtime")
package dev.gantry.console;

import org.osgi.annotation.bundle.Header;
