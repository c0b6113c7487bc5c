package dev.gantry.spi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.OffloadException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings with(String value) {
    return Settings.of(Map.of("gantry.test.value", value));
  }

  @ParameterizedTest
  @CsvSource({"4096,4096", "64k,65536", "' 64 MB ',67108864", "1GiB,1073741824", "0,0", "'',7"})
  void readsSizesAsPeopleTypeThem(String text, long bytes) {
    assertEquals(bytes, with(text).size("GANTRY_TEST_VALUE", 7));
  }

  @ParameterizedTest
  @CsvSource({"1,true", "' ON',true", "True,true", "no,false", "0,false", "' ',true"})
  void readsFlagsAsPeopleTypeThem(String text, boolean value) {
    assertEquals(value, with(text).flag("GANTRY_TEST_VALUE", true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "1.5", "lots", "99999999999T", "0x"})
  void aBadValueNamesItsSetting(String text) {
    Settings settings = with(text);
    for (Runnable read :
        List.<Runnable>of(
            () -> settings.size("GANTRY_TEST_VALUE", 0),
            () -> settings.flag("GANTRY_TEST_VALUE", false),
            () -> settings.number("GANTRY_TEST_VALUE", 0, 0, 9))) {
      assertTrue(
          assertThrows(OffloadException.class, read::run)
              .getMessage()
              .startsWith("GANTRY_TEST_VALUE is '" + text + "'"));
    }
  }
}
