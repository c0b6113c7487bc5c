package dev.gantry.openmp.binary;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.spi.Settings;
import java.util.List;

/** What a GPU and the settings allow a teams construct. */
public final class TeamLimits {
  private static final String TEAMS = "OMP_NUM_TEAMS";
  private static final String THREAD_LIMIT = "OMP_TEAMS_THREAD_LIMIT";
  private static final String REUSE_TEAMS = "LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT";

  public final long usualTeams;
  public final long deviceMaxTeams;

  // These apply where there is no clause.
  public final long teams;
  public final long threads;

  /** The most teams that a loop gets. */
  public final long loopTeams;

  public TeamLimits(DeviceInfo device, int number, Settings settings) {
    usualTeams = orElse(device.property(DeviceProperty.PREFERRED_GROUPS), device.computeUnits());
    deviceMaxTeams =
        Math.min(
            orElse(device.property(DeviceProperty.MAX_GROUPS), Integer.MAX_VALUE),
            Integer.MAX_VALUE);
    teams = Math.min(deviceMaxTeams, limit(settings, TEAMS, number));
    threads = limit(settings, THREAD_LIMIT, number);
    loopTeams = settings.flag(REUSE_TEAMS, true) ? Math.min(usualTeams, teams) : teams;
  }

  /** OpenMP's suffixes give a value to one device, to every device, or to those and the host. */
  private static long limit(Settings settings, String name, int deviceNumber) {
    for (String suffix : List.of("_DEV_" + deviceNumber, "_DEV", "_ALL", "")) {
      long value = settings.number(name + suffix, 0, 0, Integer.MAX_VALUE);
      if (value > 0) {
        return value;
      }
    }
    return Integer.MAX_VALUE;
  }

  private static long orElse(long known, long fallback) {
    return known > 0 ? known : fallback;
  }
}
