package com.example.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;

/** An in-order command queue. */
final class OpenClStream implements CommandStream {
  private final OpenClDevice device;
  private final Cl cl;
  private final long queue;

  /** The event of a marker. */
  private record Marker(Cl cl, long event, long clockOffsetNanos) implements Fence {
    @Override
    public boolean isDone() {
      int status = (int) cl.number("clGetEventInfo", event, Cl.EVENT_COMMAND_EXECUTION_STATUS);
      Cl.check("a command", Math.min(status, 0));
      return status == Cl.COMPLETE;
    }

    @Override
    public void finish() {
      cl.call("clWaitForEvents", 1, Cl.listOf(event));
    }

    @Override
    public long nanos() {
      return cl.number("clGetEventProfilingInfo", event, Cl.PROFILING_COMMAND_END)
          + clockOffsetNanos;
    }

    @Override
    public void close() {
      cl.invoke("clReleaseEvent", event);
    }
  }

  /** The marker that {@link #isDone} last asked. Guarded by this, as is the next. */
  private Fence probe;

  private boolean hasWorkBehindProbe;

  OpenClStream(OpenClDevice device) {
    this.device = device;
    cl = device.cl;
    try (Arena arena = Arena.ofConfined()) {
      long[] wishes = {Cl.QUEUE_PROPERTIES, Cl.QUEUE_PROFILING_ENABLE, 0};
      long list = arena.allocateFrom(JAVA_LONG, wishes).address();
      queue = cl.create("clCreateCommandQueueWithProperties", device.context, device.handle, list);
    }
  }

  /** The driver lists only devices that reach all of the host's memory. */
  @Override
  public boolean isPageable(long hostAddress) {
    return false;
  }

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
    enqueue("clEnqueueSVMMemcpy", queue, 0, toAddress, fromAddress, sizeBytes, 0, 0, 0);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    long pattern = OutWords.cleared(0);
    NativeMemory.putInt(pattern, value);
    enqueue("clEnqueueSVMMemFill", queue, deviceAddress, pattern, 1, sizeBytes, 0, 0, 0);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    OpenClKernel own = (OpenClKernel) kernel;
    try (Arena arena = Arena.ofConfined()) {
      long grid = arena.allocate(JAVA_LONG, 3).address();
      long group = arena.allocate(JAVA_LONG, 3).address();
      for (int axis = 0; axis < 3; axis++) {
        long threads = launch.threads(axis);
        NativeMemory.putLong(grid + axis * Long.BYTES, threads * launch.groups(axis));
        NativeMemory.putLong(group + axis * Long.BYTES, threads);
      }
      // The kernel holds its arguments until it is enqueued, and other streams launch it too.
      synchronized (own) {
        own.setArguments(launch);
        enqueue("clEnqueueNDRangeKernel", queue, own.handle, 3, 0, grid, group, 0, 0, 0);
      }
    }
  }

  @Override
  public void waitFor(Fence fence) {
    enqueue("clEnqueueBarrierWithWaitList", queue, 1, Cl.listOf(((Marker) fence).event()), 0);
  }

  @Override
  public void flush() {
    cl.call("clFlush", queue);
  }

  @Override
  public Fence record(boolean timed) {
    long event = OutWords.cleared(0);
    enqueue("clEnqueueMarkerWithWaitList", queue, 0, 0, event);
    Marker marker = new Marker(cl, NativeMemory.getLong(event), device.clockOffsetNanos);
    flush();
    return marker;
  }

  /** OpenCL does not tell whether a queue is idle, so this asks a marker behind its work. */
  @Override
  public synchronized boolean isDone() {
    if (hasWorkBehindProbe) {
      releaseProbe();
      probe = record(false);
      hasWorkBehindProbe = false;
    }
    return probe == null || probe.isDone();
  }

  @Override
  public void finish() {
    try (Fence end = record(false)) {
      end.finish(); // Unlike clFinish, this reports a command that has failed.
    }
  }

  @Override
  public void close() {
    cl.invoke("clFinish", queue);
    releaseProbe();
    cl.invoke("clReleaseCommandQueue", queue);
  }

  private synchronized void enqueue(String name, long... arguments) {
    cl.call(name, arguments);
    hasWorkBehindProbe = true;
  }

  private synchronized void releaseProbe() {
    if (probe != null) {
      probe.close();
      probe = null;
    }
  }
}
