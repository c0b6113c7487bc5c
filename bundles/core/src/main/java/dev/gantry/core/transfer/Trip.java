package dev.gantry.core.transfer;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.program.Command;
import dev.gantry.core.program.KernelLaunch;
import dev.gantry.core.queue.Checkpoint;
import dev.gantry.spi.Commands;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies in, a launch and copies back, submitted together and waited for once. Reused. */
public final class Trip implements Command {
  public final Transfers in = new Transfers(Transfers.Direction.TO_DEVICE);
  public final Transfers back = new Transfers(Transfers.Direction.TO_HOST);

  /** Lies between the copies in and the launch. */
  public final Checkpoint arrival = new Checkpoint();

  private @Nullable KernelLaunch kernel;

  /** Runs the planned copies around a launch, waits for all, and forgets the copies. */
  public void run(OpenDevice device, KernelLaunch launch) {
    if (device.isImmediate() || in.count() + back.count() == 0) {
      in.run(device);
      device.run(launch);
      back.run(device);
    } else {
      runOnQueue(device, launch);
    }
  }

  @Override
  public void submitTo(Commands commands) {
    in.coalescer().submitTo(commands);
    arrival.set();
    Objects.requireNonNull(kernel).submitTo(commands);
    back.coalescer().submitTo(commands);
  }

  /** Forgets what was planned, whether or not it has run. */
  public void clear() {
    arrival.end();
    in.clear();
    back.clear();
  }

  private void runOnQueue(OpenDevice device, KernelLaunch launch) {
    Coalescer before = in.coalescer();
    Coalescer after = back.coalescer();
    kernel = launch;
    try {
      before.prepare(device);
      after.prepare(device);
      device.runWithLaunch(this, launch, arrival);
      after.deliver();
    } finally {
      kernel = null;
      clear();
      before.release(device);
      after.release(device);
    }
  }
}
