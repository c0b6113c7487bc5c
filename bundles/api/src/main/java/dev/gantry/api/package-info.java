/**
 * Drives devices from Java; start at {@link dev.gantry.api.Gantry}.
 *
 * <p>Every object may be used from any thread, virtual ones too. Every failure is an {@link
 * dev.gantry.OffloadException}: use after close, a wrong device and a range out of bounds throw.
 * Closing twice is harmless, and closing something closes what was made from it. What queued work
 * still uses is released when that work is over. A kernel is native code, so what it does with its
 * pointers is not checked.
 */
@Export
@Version("1.1.0")
package dev.gantry.api;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
