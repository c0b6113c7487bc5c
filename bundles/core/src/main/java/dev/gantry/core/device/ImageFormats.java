package dev.gantry.core.device;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.DeclaringBundles;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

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

  /** Returns the failure for a file that has no image for what is here. */
  public static OffloadException misfit(List<DeviceImage> images, String here) {
    String targets =
        images.stream().map(DeviceImage::target).distinct().collect(Collectors.joining(", "));
    return new OffloadException(
        ErrorCode.INVALID_BINARY, "the image is for " + targets + ", and " + here);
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
