/** Other ranks' devices. */
@Header(name = "Gantry-Start", value = "setting:GANTRY_REMOTE, setting:GANTRY_RANK_PROCESS")
package dev.gantry.driver.remote;

import org.osgi.annotation.bundle.Header;
