/** AMD's GPUs. */
@Header(name = "Gantry-Start", value = "driver")
@Header(name = "Gantry-Targets", value = "amdgcn")
package dev.gantry.driver.amdgpu;

import org.osgi.annotation.bundle.Header;
