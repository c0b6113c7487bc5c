package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts commands on their way to a driver.
 *
 * @param target null for those that a graph's native form runs, which are only counted
 */
record MeteredCommands(Meter meter, OpenDevice device, @Nullable Commands target)
    implements Commands {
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
    boolean timed = use.launch();
    if (target == null) {
      return;
    }
    if (!timed) {
      target.launch(kernel, launch);
    } else if (target instanceof Queue queue) {
      AtomicLong startNanos = new AtomicLong();
      device.stamp(queue, startNanos::set);
      queue.launch(kernel, launch);
      device.stamp(queue, nanos -> meter.timed(use, Math.max(0, nanos - startNanos.get())));
    } else {
      long startNanos = System.nanoTime();
      target.launch(kernel, launch);
      meter.timed(use, System.nanoTime() - startNanos);
    }
  }
}
