package dev.gantry.driver.kit.internal;

import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import java.util.List;

/** What drivers do alike with launches. */
public final class Launches {
  /** One thread, and no arguments. */
  public static final Launch SINGLE =
      new Launch() {
        @Override
        public long argumentsAddress() {
          return 0;
        }

        @Override
        public int argumentsBytes() {
          return 0;
        }

        @Override
        public int groups(int axis) {
          return 1;
        }

        @Override
        public int threads(int axis) {
          return 1;
        }

        @Override
        public int dynamicSharedBytes() {
          return 0;
        }
      };

  private Launches() {}

  public static String describe(Kernel kernel, Launch launch) {
    return kernel.name()
        + " with "
        + List.of(launch.groups(0), launch.groups(1), launch.groups(2))
        + " groups of "
        + List.of(launch.threads(0), launch.threads(1), launch.threads(2))
        + " threads, "
        + launch.dynamicSharedBytes()
        + " shared bytes and "
        + launch.argumentsBytes()
        + " bytes of arguments";
  }
}
