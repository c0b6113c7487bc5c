package dev.gantry.lending.wire;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.image.Images;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A device that a server lends.
 *
 * @param targets its driver's {@link Driver#TARGETS}, or else its bundle's
 * @param formats the header {@link #FORMATS} of its driver's bundle, or empty
 */
public record Offer(String driverName, String targets, String formats, DeviceInfo info) {
  public static final String FORMATS = "Gantry-Image-Formats";

  public static Offer read(Message from) {
    String driverName = from.getText();
    String targets = from.getText();
    String formats = from.getText();
    Map<DeviceProperty, Long> properties = new EnumMap<>(DeviceProperty.class);
    for (int left = from.getInt(DeviceProperty.values().length); left > 0; left--) {
      properties.put(from.getConstant(DeviceProperty.class), from.getLong());
    }
    return new Offer(
        driverName,
        targets,
        formats,
        new DeviceInfo(
            from.getInt(),
            from.getText(),
            from.getText(),
            from.getText(),
            from.getConstant(DeviceInfo.Kind.class),
            from.getText(),
            from.getLong(),
            from.getInt(),
            false,
            properties));
  }

  public void write(Message to) {
    to.putText(driverName).putText(targets).putText(formats).putInt(info.properties().size());
    info.properties().forEach((property, value) -> to.putText(property.name()).putLong(value));
    to.putInt(info.index())
        .putText(info.uid())
        .putText(info.name())
        .putText(info.vendor())
        .putText(info.kind().name())
        .putText(info.target())
        .putLong(info.memoryBytes())
        .putInt(info.computeUnits());
  }

  /** Tells whether its driver is worth asking. A bare image has only its triple's first word. */
  public boolean mayRun(DeviceImage image) {
    String triple = image.triple();
    return !Images.hasTriple(image)
        || Stream.of(targets.split(",", -1))
            .map(String::strip)
            .anyMatch(target -> triple.startsWith(target) || target.startsWith(triple + "-"));
  }
}
