/** Attaches tools. */
@Header(name = "Bundle-Category", value = "runtime")
@Header(
    name = "Gantry-Start",
    value = "tools, import:dev.gantry.spi.tool, header:Gantry-Native-Tool")
package dev.gantry.ompt;

import org.osgi.annotation.bundle.Header;
