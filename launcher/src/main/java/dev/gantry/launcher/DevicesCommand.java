package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import java.util.List;
import java.util.Map;

/** {@code gantry devices}; the script has checked the arguments. */
public final class DevicesCommand {
  private DevicesCommand() {}

  public static void main(String[] arguments) {
    try {
      DeviceReport report =
          DeviceReport.of(new Platform(Map.of()).service(DeviceRegistry.class, "core"));
      System.out.print(List.of(arguments).contains("--json") ? report.json() : report.text());
      System.exit(0);
    } catch (RuntimeException | LinkageError failure) {
      System.err.println("gantry: error: " + OffloadException.from(failure).getMessage());
      System.exit(1);
    }
  }
}
