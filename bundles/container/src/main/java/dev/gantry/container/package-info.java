/** Joins the runtime to a container's services. */
@Header(name = "Bundle-Category", value = "runtime")
package dev.gantry.container;

import org.osgi.annotation.bundle.Header;
