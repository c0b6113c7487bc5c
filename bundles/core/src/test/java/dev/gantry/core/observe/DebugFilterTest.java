package dev.gantry.core.observe;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.spi.Settings;
import java.util.List;
import org.junit.jupiter.api.Test;

class DebugFilterTest {
  private static DebugFilter read(String value) {
    return DebugFilter.read(new Settings(_ -> value));
  }

  @Test
  void laterItemsRefineEarlierOnes() {
    DebugFilter filter = read("all, kernel:0 ,Mapping:2");
    assertEquals(read("1").brief() & ~Topic.KERNEL.bit, filter.brief());
    assertEquals(Topic.MAPPING.bit, filter.detailed());
  }

  @Test
  void someTypesShowOnlyWhenNamed() {
    assertEquals(0, read("All:9").brief() & (Topic.DUMP_TABLE.bit | Topic.ERROR.bit));
    assertEquals(Topic.ERROR.bit, read("error").brief());
  }

  @Test
  void whatIsNotUnderstoodIsListed() {
    assertEquals(
        new DebugFilter(Topic.INIT.bit, 0, List.of("Foo", "Kernel:x")), read("Foo,Init,Kernel:x"));
  }
}
