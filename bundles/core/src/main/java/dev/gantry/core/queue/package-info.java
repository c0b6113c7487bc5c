/** Queues and events, and the release of what queued work has used. */
@Export(attribute = "x-internal:=true")
@Version("0.1.0")
package dev.gantry.core.queue;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
