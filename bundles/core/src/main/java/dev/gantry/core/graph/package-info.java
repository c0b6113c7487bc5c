/** Plans graphs of commands, and replays them on queues. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.graph;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
