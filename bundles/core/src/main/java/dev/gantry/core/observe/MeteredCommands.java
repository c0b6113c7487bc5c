package dev.gantry.core.observe;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts commands on their way to a driver.
 *
 * @param target null for those that a graph's native form runs, which are only counted
 */
public record MeteredCommands(Meter meter, @Nullable Timing timing, @Nullable Commands target)
    implements Commands {
  /** Tells a receiver when a queue got here: by the device's clock if it can, or by the host's. */
  public static void stamp(Queue queue, @Nullable Timing timing, LongConsumer receiver) {
    if (timing != null) {
      timing.stamp(queue, receiver);
    } else {
      queue.callHost(() -> receiver.accept(System.nanoTime()));
    }
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    if (target != null) {
      target.copyToDevice(deviceAddress, hostAddress, sizeBytes);
    }
    meter.copied(Meter.Way.TO_DEVICE, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (target != null) {
      target.copyToHost(hostAddress, deviceAddress, sizeBytes);
    }
    meter.copied(Meter.Way.TO_HOST, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (target != null) {
      target.copyOnDevice(toAddress, fromAddress, sizeBytes);
    }
    meter.copied(Meter.Way.ON_DEVICE, sizeBytes);
  }

  @Override
  public void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    if (target != null) {
      target.copyBetween(to, toAddress, from, fromAddress, sizeBytes);
    }
    meter.copied(Meter.Way.ON_DEVICE, sizeBytes);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    if (target != null) {
      target.fill(deviceAddress, value, sizeBytes);
    }
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    Meter.KernelUse use = meter.useOf(kernel.name());
    String owner = Meter.Owned.ownerOf(launch);
    Meter.OwnerUse owners = meter.useBy(owner);
    owners.launch();
    boolean timed = use.launch();
    if (target instanceof Queue queue) {
      if (timed) {
        AtomicLong startNanos = new AtomicLong();
        stamp(queue, timing, startNanos::set);
        queue.launch(kernel, launch);
        stamp(
            queue,
            timing,
            nanos -> meter.timed(use, owners, Math.max(0, nanos - startNanos.get())));
      } else {
        queue.launch(kernel, launch);
      }
    } else if (target != null) {
      long startNanos = timed ? System.nanoTime() : 0;
      RunningKernels.Place place = meter.running.enter(kernel.name(), owner);
      try {
        target.launch(kernel, launch);
      } finally {
        RunningKernels.leave(place);
      }
      if (timed) {
        meter.timed(use, owners, System.nanoTime() - startNanos);
      }
    }
  }
}
