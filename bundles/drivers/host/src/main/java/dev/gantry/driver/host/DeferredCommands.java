package dev.gantry.driver.host;

import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.ValueLayout;
import java.util.function.LongConsumer;

/** Turns commands into steps that a host device can run later. */
abstract class DeferredCommands implements Commands {
  private final HostDevice device;

  DeferredCommands(HostDevice device) {
    this.device = device;
  }

  abstract void add(Runnable step);

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    copyOnDevice(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    copyOnDevice(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    add(() -> device.copyOnDevice(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    add(() -> device.fill(deviceAddress, value, sizeBytes));
  }

  static byte[] argumentsOf(Launch launch) {
    return NativeMemory.segment(launch.argumentsAddress(), launch.argumentsBytes())
        .toArray(ValueLayout.JAVA_BYTE);
  }

  /** Returns a step that takes the address of a copy of the arguments. */
  LongConsumer stepOf(Kernel kernel, Launch launch) {
    long groups = HostDevice.groupsOf(launch);
    long first = HostDevice.shapeWord(launch, 0);
    long second = HostDevice.shapeWord(launch, 1);
    long third = HostDevice.shapeWord(launch, 2);
    return arguments ->
        device.crew().launch(groups, (HostKernel) kernel, arguments, first, second, third);
  }
}
