package dev.gantry.itests.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.OffloadException;
import dev.gantry.core.config.Setting;
import dev.gantry.itests.DeclaredSettings;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** One value for every setting. A refusal has to name the setting. */
public final class SettingsFuzzer {
  private static final List<Setting> TABLE = DeclaredSettings.all();

  private SettingsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    for (Setting setting : TABLE) {
      try {
        setting.check(new String(input, StandardCharsets.UTF_8));
      } catch (OffloadException refused) {
        assertTrue(refused.getMessage().contains(setting.name()), refused::getMessage);
      }
    }
  }
}
