package dev.gantry.openmp;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.core.program.LaunchBlock;
import dev.gantry.openmp.binary.DeviceRuntime;
import dev.gantry.openmp.binary.KernelEnvironment;
import dev.gantry.spi.Settings;
import java.util.List;

/** How many teams and threads a region gets on a GPU. The choices are LLVM's. */
final class LaunchPolicy {
  private static final String TEAMS = "OMP_NUM_TEAMS";
  private static final String THREAD_LIMIT = "OMP_TEAMS_THREAD_LIMIT";
  private static final String SHORT_LOOP_THREADS = "LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT";
  private static final String REUSE_TEAMS = "LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT";
  private static final int DEFAULT_SHORT_LOOP_THREADS = 32;

  final int dynamicSharedBytes;

  private final long warpThreads;
  private final long usualThreads;
  private final long usualTeams;
  private final long deviceMaxTeams;
  private final long shortLoopThreads;
  private final boolean reusesTeams;

  // These apply where there is no clause.
  private final long teamsLimit;
  private final long threadsLimit;

  LaunchPolicy(DeviceInfo device, int number, Settings settings) {
    warpThreads = device.property(DeviceProperty.THREADS_PER_WARP);
    usualThreads = Math.max(1, device.property(DeviceProperty.PREFERRED_THREADS_PER_GROUP));
    usualTeams = orElse(device.property(DeviceProperty.PREFERRED_GROUPS), device.computeUnits());
    deviceMaxTeams =
        Math.min(
            orElse(device.property(DeviceProperty.MAX_GROUPS), Integer.MAX_VALUE),
            Integer.MAX_VALUE);
    teamsLimit = Math.min(deviceMaxTeams, limit(settings, TEAMS, number));
    threadsLimit = limit(settings, THREAD_LIMIT, number);
    shortLoopThreads =
        settings.number(SHORT_LOOP_THREADS, DEFAULT_SHORT_LOOP_THREADS, 1, Integer.MAX_VALUE);
    reusesTeams = settings.flag(REUSE_TEAMS, true);
    dynamicSharedBytes = DeviceRuntime.dynamicSharedBytes(settings, device);
  }

  /** A clause that is absent is 0; the teams of a region without a teams construct are negative. */
  void choose(
      LaunchBlock launch,
      KernelEnvironment kernel,
      int teamsClause,
      int threadsClause,
      long tripCount) {
    long threads =
        threadsClause > 0
            ? threadsClause + (kernel.isGeneric() ? warpThreads : 0)
            : Math.min(Math.max(usualThreads, kernel.minThreads()), threadsLimit);
    threads = Math.min(threads, kernel.maxThreads());
    long iterations = tripCount < 0 ? Long.MAX_VALUE : tripCount;
    long teams;
    if (teamsClause != 0) {
      teams = Math.clamp(teamsClause, 1, deviceMaxTeams);
    } else if (kernel.hasNoLoop()) {
      teams = Math.clamp(Math.ceilDiv(iterations, threads), 1, deviceMaxTeams);
    } else if (iterations == 0) {
      teams = Math.min(usualTeams, teamsLimit);
    } else {
      if (kernel.isSpmd() && threadsClause <= 0) {
        threads = Math.min(threads, threadsToFillDevice(iterations));
      }
      teams = kernel.isSpmd() ? Math.ceilDiv(iterations, threads) : iterations;
      teams = Math.min(reusesTeams ? Math.min(teams, usualTeams) : teams, teamsLimit);
    }
    launch.setAxis(0, (int) teams, (int) threads);
  }

  /** A short loop gets smaller teams, and so more of them. */
  private long threadsToFillDevice(long iterations) {
    long each = Math.min(Math.ceilDiv(iterations, usualTeams), Integer.MAX_VALUE);
    return iterations < usualTeams * shortLoopThreads
        ? shortLoopThreads
        : Long.highestOneBit(2 * each - 1);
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
