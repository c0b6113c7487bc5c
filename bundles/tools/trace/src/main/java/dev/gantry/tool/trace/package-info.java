/** The timeline, and the events for Java Flight Recorder. */
@Header(
    name = "Gantry-Start",
    value = "setting:LIBOMPTARGET_PROFILE, setting:GANTRY_JVM_OPTIONS~FlightRecord")
package dev.gantry.tool.trace;

import org.osgi.annotation.bundle.Header;
