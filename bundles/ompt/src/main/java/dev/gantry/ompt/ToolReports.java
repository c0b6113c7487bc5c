package dev.gantry.ompt;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.tool.Reports;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Lets tools write to the runtime's log. */
@Component
public final class ToolReports implements Reports {
  private static final String[] SIZE_UNITS = {"KiB", "MiB", "GiB", "TiB"};
  private static final String[] TIME_UNITS = {"us", "ms", "s"};

  private final Log log;

  @Activate
  public ToolReports(@Reference DeviceRegistry registry) {
    log = registry.log();
  }

  @Override
  public void print(String toolName, String line) {
    log.forTool(toolName, line);
  }

  @Override
  public String bytes(long sizeBytes) {
    return scaled(sizeBytes, sizeBytes == 1 ? "byte" : "bytes", 1024, SIZE_UNITS);
  }

  @Override
  public String time(long nanos) {
    return scaled(nanos, "ns", 1000, TIME_UNITS);
  }

  private static String scaled(long value, String smallest, int step, String[] units) {
    if (value < step) {
      return value + " " + smallest;
    }
    int unit = 0;
    double amount = (double) value / step;
    for (; amount >= step && unit < units.length - 1; unit++) {
      amount /= step;
    }
    long tenths = Math.round(10 * amount);
    return tenths / 10 + "." + tenths % 10 + " " + units[unit];
  }
}
