package dev.gantry.core.device;

import dev.gantry.core.config.DeclaringBundles;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Function;

/**
 * Names the target of code in a format that a bundle declares, for {@code Images.read}. It may ask
 * drivers for their devices, so the caller holds no lock and is inside no gate.
 */
public final class ImageFormats implements Function<MemorySegment, Optional<String>> {
  private final DeclaringBundles bundles;
  private final DriverRoster roster;

  ImageFormats(DeclaringBundles bundles, DriverRoster roster) {
    this.bundles = bundles;
    this.roster = roster;
  }

  @Override
  public Optional<String> apply(MemorySegment code) {
    Optional<String> target = bundles.targetOf(code);
    if (target.isPresent()) {
      return target;
    }
    // A driver learns the formats of other processes when it lists their devices.
    roster.slots(null);
    return bundles.remoteTargetOf(code);
  }
}
