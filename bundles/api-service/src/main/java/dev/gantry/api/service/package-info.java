/** Implements the Java API. */
@Header(name = "Bundle-Category", value = "runtime")
@Header(name = "Gantry-Start", value = "api, import:dev.gantry.api")
package dev.gantry.api.service;

import org.osgi.annotation.bundle.Header;
