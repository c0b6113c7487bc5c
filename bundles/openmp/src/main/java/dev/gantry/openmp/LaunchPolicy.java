package dev.gantry.openmp;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.core.program.LaunchBlock;
import dev.gantry.openmp.binary.DeviceRuntime;
import dev.gantry.openmp.binary.KernelEnvironment;
import dev.gantry.openmp.binary.RegionKernel;
import dev.gantry.openmp.binary.TeamLimits;
import dev.gantry.spi.Settings;

/**
 * How many teams and threads a region gets on a GPU. But for whole waves, the choices are LLVM's.
 */
final class LaunchPolicy {
  private static final String SHORT_LOOP_THREADS = "LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT";
  private static final int DEFAULT_SHORT_LOOP_THREADS = 32;

  final int dynamicSharedBytes;

  private final long warpThreads;
  private final long usualThreads;
  private final long shortLoopThreads;
  private final long computeUnits;
  private final TeamLimits limits;

  LaunchPolicy(DeviceInfo device, int number, Settings settings) {
    warpThreads = device.property(DeviceProperty.THREADS_PER_WARP);
    usualThreads = Math.max(1, device.property(DeviceProperty.PREFERRED_THREADS_PER_GROUP));
    computeUnits = device.computeUnits();
    limits = new TeamLimits(device, number, settings);
    shortLoopThreads =
        settings.number(SHORT_LOOP_THREADS, DEFAULT_SHORT_LOOP_THREADS, 1, Integer.MAX_VALUE);
    dynamicSharedBytes = DeviceRuntime.dynamicSharedBytes(settings, device);
  }

  /** A clause that is absent is 0; the teams of a region without a teams construct are negative. */
  void choose(
      LaunchBlock launch, RegionKernel region, int teamsClause, int threadsClause, long tripCount) {
    KernelEnvironment kernel = region.environment();
    long threads =
        threadsClause > 0
            ? threadsClause + (kernel.isGeneric() ? warpThreads : 0)
            : Math.min(Math.max(usualThreads, kernel.minThreads()), limits.threads);
    threads = Math.min(threads, kernel.maxThreads());
    long iterations = tripCount < 0 ? Long.MAX_VALUE : tripCount;
    long teams;
    if (teamsClause != 0) {
      teams = Math.clamp(teamsClause, 1, limits.deviceMaxTeams);
    } else if (kernel.hasNoLoop()) {
      teams = Math.clamp(Math.ceilDiv(iterations, threads), 1, limits.deviceMaxTeams);
    } else if (iterations == 0) {
      teams = Math.min(limits.usualTeams, limits.teams);
    } else {
      if (kernel.isSpmd() && threadsClause <= 0) {
        threads = Math.min(threads, threadsToFillDevice(iterations));
      }
      teams = kernel.isSpmd() ? Math.ceilDiv(iterations, threads) : iterations;
      if (teams > limits.loopTeams) {
        teams =
            limits.loopTeams == limits.teams
                ? limits.teams
                : inWholeWaves(limits.loopTeams, region, threads, launch.dynamicSharedBytes());
      }
    }
    launch.setAxis(0, (int) teams, (int) threads);
  }

  /** A short loop gets smaller teams, and so more of them. */
  private long threadsToFillDevice(long iterations) {
    long each = Math.min(Math.ceilDiv(iterations, limits.usualTeams), Integer.MAX_VALUE);
    return iterations < limits.usualTeams * shortLoopThreads
        ? shortLoopThreads
        : Long.highestOneBit(2 * each - 1);
  }

  /**
   * Teams that take equal shares of a loop end together, so a last, partial wave wastes the GPU.
   */
  private long inWholeWaves(long teams, RegionKernel kernel, long threads, int sharedBytes) {
    long wave = computeUnits * kernel.teamsPerComputeUnit((int) threads, sharedBytes);
    return wave == 0 || wave > teams ? teams : teams - teams % wave;
  }
}
