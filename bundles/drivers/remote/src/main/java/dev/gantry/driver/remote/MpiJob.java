package dev.gantry.driver.remote;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Job;
import dev.gantry.lending.wire.ProcessEnd;
import dev.gantry.spi.Settings;
import java.time.Duration;
import org.osgi.framework.BundleContext;

/** Joins the job that mpiexec has started. A job that cannot be joined ends the process. */
final class MpiJob {
  private static final String TIMEOUT = "GANTRY_REMOTE_TIMEOUT";
  private static final int DEFAULT_TIMEOUT_SECONDS = 60;

  private MpiJob() {}

  /** Starts MPI and meets the other ranks. */
  static Job join(BundleContext context, Settings settings, boolean serves) {
    ProcessEnd end = new ProcessEnd(context);
    try {
      int seconds = (int) settings.number(TIMEOUT, DEFAULT_TIMEOUT_SECONDS, 1, Integer.MAX_VALUE);
      Thread watchdog =
          Thread.ofPlatform()
              .name("gantry-join")
              .daemon()
              .start(() -> endAfter(seconds, serves, end));
      Job job =
          new Job(
              new MpiNetwork(settings),
              context.getBundle().getVersion().toString(),
              serves,
              seconds);
      watchdog.interrupt();
      job.meet();
      return job;
    } catch (OffloadException failure) {
      throw end.fail(failure);
    }
  }

  private static void endAfter(int seconds, boolean serves, ProcessEnd end) {
    try {
      Thread.sleep(Duration.ofSeconds(seconds));
      throw end.fail(
          new OffloadException(
              ErrorCode.UNINITIALIZED,
              "another rank has not started MPI within "
                  + seconds
                  + " s ("
                  + TIMEOUT
                  + "); "
                  + (serves
                      ? "the program has to be one that offloads, started by 'gantry run'"
                      : "for a job without 'gantry serve', set GANTRY_REMOTE=off")));
    } catch (InterruptedException allHaveStarted) {
      // Nothing is left to watch.
    }
  }
}
