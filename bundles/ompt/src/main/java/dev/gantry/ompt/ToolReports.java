package dev.gantry.ompt;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.tool.Reports;
import java.util.OptionalInt;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Lets tools write to the runtime's log. */
@Component
public final class ToolReports implements Reports {
  private static final String[] SIZE_UNITS = {"KiB", "MiB", "GiB", "TiB"};
  private static final String[] TIME_UNITS = {"us", "ms", "s"};

  /** Open MPI, MPICH and its relatives, Cray's launcher, and Slurm. */
  private static final String[][] RANKS_AND_SIZES = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PALS_RANKID", "PALS_APID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}
  };

  private final Log log;

  @Activate
  public ToolReports(@Reference DeviceRegistry registry) {
    log = registry.log();
  }

  @Override
  public void print(String toolName, String line) {
    OptionalInt rank = rank();
    log.forTool(rank.isEmpty() ? toolName : "rank " + rank.getAsInt() + ": " + toolName, line);
  }

  @Override
  public String demangled(String symbol) {
    return Demangling.of(symbol);
  }

  @Override
  public OptionalInt rank() {
    for (String[] launcher : RANKS_AND_SIZES) {
      String rank = System.getenv(launcher[0]);
      String size = System.getenv(launcher[1]);
      if (rank != null && rank.matches("\\d{1,9}") && size != null && !size.equals("1")) {
        return OptionalInt.of(Integer.parseInt(rank));
      }
    }
    return OptionalInt.empty();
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
