package dev.gantry.tool.check;

import dev.gantry.spi.Immediate;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.util.concurrent.atomic.AtomicLong;

/** Runs each command as it is submitted. OpenMP wants a queue only for {@code interop}. */
final class DirectQueue implements Queue {
  private static final AtomicLong IDS = new AtomicLong();

  final long id = IDS.incrementAndGet();
  private final Immediate device;
  private long marks;

  DirectQueue(Immediate device) {
    this.device = device;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    device.copyToDevice(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    device.copyToHost(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    device.copyOnDevice(toAddress, fromAddress, sizeBytes);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    device.fill(deviceAddress, value, sizeBytes);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    device.launch(kernel, launch);
  }

  @Override
  public void callHost(Runnable function) {
    function.run();
  }

  @Override
  public long mark() {
    return ++marks;
  }

  @Override
  public boolean await(long mark, long timeoutNanos) {
    return true;
  }

  @Override
  public void close() {
    // No command is left.
  }
}
