package dev.gantry.launcher;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.launcher.framework.BundleJars;
import java.util.List;
import java.util.Map;

/** {@code gantry devices}; the script has checked the arguments. */
public final class DevicesCommand {
  private DevicesCommand() {}

  public static void main(String[] arguments) {
    Subcommands.run(
        () -> {
          DeviceReport report =
              DeviceReport.of(
                  new Platform(BundleJars.ofInstallation(), Map.of())
                      .withPlugins()
                      .service(DeviceRegistry.class, "core"));
          return List.of(arguments).contains("--json") ? report.json() : report.text();
        });
  }
}
