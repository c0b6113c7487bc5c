package dev.gantry.launcher;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DriverRoster;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code gantry devices} prints. */
record DeviceReport(List<Row> devices, List<DriverRoster.DriverStatus> drivers) {
  private static final double GIB = 1 << 30;
  private static final int MIN_WIDTH = 8;

  record Row(int number, String driver, DeviceInfo info) {}

  static DeviceReport of(DeviceRegistry registry) {
    return new DeviceReport(
        registry.slots().stream()
            .map(slot -> new Row(slot.number(), slot.driverName(), slot.info()))
            .toList(),
        registry.drivers());
  }

  String text() {
    StringBuilder text = new StringBuilder(devices.isEmpty() ? "No devices.\n" : "");
    String format =
        "%%-3s %%-%ds %%-%ds %%10s %%6s  %%-%ds %%s\n"
            .formatted(
                width(Row::driver),
                width(row -> row.info().target()),
                width(row -> row.info().uid()));
    if (!devices.isEmpty()) {
      text.append(format.formatted("#", "DRIVER", "TARGET", "MEMORY", "UNITS", "UID", "NAME"));
    }
    for (Row row : devices) {
      DeviceInfo info = row.info();
      String memory = String.format(Locale.ROOT, "%.1f GiB", info.memoryBytes() / GIB);
      text.append(
          format.formatted(
              row.number(),
              row.driver(),
              info.target(),
              memory,
              info.computeUnits(),
              info.uid(),
              info.name()));
    }
    for (DriverRoster.DriverStatus driver : drivers) {
      OffloadException failure = driver.failure();
      if (failure != null) {
        text.append("The ")
            .append(driver.name())
            .append(" driver has no devices: ")
            .append(failure.getMessage())
            .append('\n');
      }
    }
    return text.append(drivers.isEmpty() ? "No driver bundle is installed.\n" : "").toString();
  }

  String json() {
    return "{\"devices\": "
        + array(devices.stream().map(DeviceReport::json))
        + ", \"drivers\": "
        + array(drivers.stream().map(DeviceReport::json))
        + "}\n";
  }

  private int width(Function<Row, String> column) {
    return devices.stream().map(column).mapToInt(String::length).reduce(MIN_WIDTH, Math::max);
  }

  private static String json(Row row) {
    DeviceInfo info = row.info();
    return "{\"number\": "
        + row.number()
        + ", \"driver\": "
        + quote(row.driver())
        + ", \"uid\": "
        + quote(info.uid())
        + ", \"name\": "
        + quote(info.name())
        + ", \"vendor\": "
        + quote(info.vendor())
        + ", \"kind\": "
        + quote(info.kind().name().toLowerCase(Locale.ROOT))
        + ", \"target\": "
        + quote(info.target())
        + ", \"memoryBytes\": "
        + info.memoryBytes()
        + ", \"computeUnits\": "
        + info.computeUnits()
        + "}";
  }

  private static String json(DriverRoster.DriverStatus driver) {
    OffloadException failure = driver.failure();
    return "{\"name\": "
        + quote(driver.name())
        + ", \"available\": "
        + (failure == null)
        + ", \"reason\": "
        + (failure == null ? "null" : quote(failure.getMessage()))
        + "}";
  }

  private static String array(Stream<String> items) {
    return items.map(item -> "\n  " + item).collect(Collectors.joining(",", "[", "]"));
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      boolean plain = next >= ' ' && next <= '~' && next != '"' && next != '\\';
      quoted.append(plain ? String.valueOf(next) : "\\u" + HexFormat.of().toHexDigits(next));
    }
    return quoted.append('"').toString();
  }
}
