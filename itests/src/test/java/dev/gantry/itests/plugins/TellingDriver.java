package dev.gantry.itests.plugins;

import java.nio.file.Path;

/**
 * A vendor's driver that needs a library and a configuration. Opening its device fails with what it
 * has been given.
 */
public final class TellingDriver {
  private TellingDriver() {}

  /**
   * @param hasHardware a condition in Java, which may ask for the {@code tenant}
   */
  public static Path jar(Path folder, String hasHardware) {
    return new PluginJar("vendor", "1.0.0")
        .type(
            """
            import dev.gantry.*;
            import dev.gantry.spi.*;
            import java.util.*;
            @Component(property = Driver.NAME + "=own", configurationPid = "com.vendor", configurationPolicy = ConfigurationPolicy.REQUIRE)
            public class Main implements Driver {
              final String tenant = System.getProperty("gantry.tenant");
              final String given;
              @Activate public Main(Map<String, Object> configuration, @Reference Settings settings, @Reference Log log) {
                given = new com.google.gson.Gson().toJson(
                    new Object[] {configuration.get("licence"), settings.text("GANTRY_POOL_LIMIT").orElse(""), tenant});
              }
              public List<DeviceInfo> devices() {
                if (!(%s)) throw new OffloadException(ErrorCode.NOT_FOUND, "no hardware");
                return List.of(new DeviceInfo(0, "own-0", "", "", DeviceInfo.Kind.GPU, "own", 1 << 20, 1, false, Map.of()));
              }
              public boolean accepts(DeviceInfo device, DeviceImage image) { return false; }
              public Device open(DeviceInfo device) { throw new OffloadException(ErrorCode.UNSUPPORTED, given); }
            }
            """
                .formatted(hasHardware))
        .against(PluginJar.GSON)
        .in(folder);
  }
}
