package dev.gantry.driver.cuda;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.StagedCopies;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A stream that does not wait for the program's default stream. */
final class CudaStream implements CommandStream {
  // The launch's list of extras follows its configuration: two pairs, the end, and the size.
  private static final int EXTRAS = CudaAbi.CUlaunchConfig__;
  private static final int ARGUMENTS_ADDRESS = EXTRAS + Long.BYTES;
  private static final int ARGUMENTS_SIZE = EXTRAS + 5 * Long.BYTES;

  final long handle;
  final Suspects suspects = new Suspects();

  private final CudaDevice device;
  private final CudaContext context;
  private final MemorySegment launchRecord =
      Arena.ofAuto().allocate(ARGUMENTS_SIZE + Long.BYTES, Long.BYTES);

  CudaStream(CudaDevice device) {
    this.device = device;
    context = device.context;
    handle = context.result(Cuda.STREAM_CREATE, CudaAbi.CU_STREAM_NON_BLOCKING, 0);
    context.suspects.add(suspects);
    launchRecord.set(ValueLayout.JAVA_LONG, CudaAbi.CUlaunchConfig__hStream, handle);
    long[] extras = {
      CudaAbi.CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT,
      0,
      CudaAbi.CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,
      launchRecord.address() + ARGUMENTS_SIZE,
      CudaAbi.CU_LAUNCH_PARAM_END_AS_INT
    };
    launchRecord.asSlice(EXTRAS).copyFrom(MemorySegment.ofArray(extras));
  }

  @Override
  public boolean isPageable(long hostAddress) {
    return device.memory.isPageable(hostAddress);
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    if (gainsByStaging(sizeBytes) && isPageable(hostAddress)) {
      device.staged.copy(this, true, deviceAddress, hostAddress, sizeBytes);
    } else if (sizeBytes > 0) {
      context.call(Cuda.MEMCPY_TO_DEVICE, deviceAddress, hostAddress, sizeBytes, handle);
    }
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (gainsByStaging(sizeBytes) && isPageable(hostAddress)) {
      device.staged.copy(this, false, deviceAddress, hostAddress, sizeBytes);
    } else if (sizeBytes > 0) {
      context.call(Cuda.MEMCPY_TO_HOST, hostAddress, deviceAddress, sizeBytes, handle);
      if (context.info.sharesHostMemory() && isPageable(hostAddress)) {
        finish(); // Only a device that reaches pageable memory can write it later.
      }
    }
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes > 0) {
      context.call(Cuda.MEMCPY_ON_DEVICE, toAddress, fromAddress, sizeBytes, handle);
    }
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    if (sizeBytes > 0) {
      context.call(Cuda.MEMSET, deviceAddress, Byte.toUnsignedInt(value), sizeBytes, handle);
    }
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    CudaKernel function = (CudaKernel) kernel;
    long at = launchRecord.address();
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__gridDimX, launch.groups(0));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__gridDimY, launch.groups(1));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__gridDimZ, launch.groups(2));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__blockDimX, launch.threads(0));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__blockDimY, launch.threads(1));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__blockDimZ, launch.threads(2));
    NativeMemory.putInt(at + CudaAbi.CUlaunchConfig__sharedMemBytes, launch.dynamicSharedBytes());
    NativeMemory.putLong(at + ARGUMENTS_ADDRESS, launch.argumentsAddress());
    NativeMemory.putLong(at + ARGUMENTS_SIZE, launch.argumentsBytes());
    try {
      function.allowSharedBytes(launch.dynamicSharedBytes());
      context.call(
          Cuda.LAUNCH_KERNEL,
          at,
          function.handle,
          0,
          launch.argumentsBytes() == 0 ? 0 : at + EXTRAS);
    } catch (OffloadException failure) {
      throw context.fault() != null
          ? failure
          : failure.within("cannot launch " + Launches.describe(kernel, launch));
    }
    suspects.add(function.name());
  }

  @Override
  public Fence record(boolean timed) {
    return device.events.record(handle, timed);
  }

  @Override
  public void waitFor(Fence fence) {
    context.call(Cuda.STREAM_WAIT_EVENT, handle, ((CudaEvents.Recorded) fence).handle, 0, 0);
  }

  @Override
  public boolean isDone() {
    long launches = suspects.launches();
    boolean done =
        context.callUnless(CudaAbi.CUDA_ERROR_NOT_READY, Cuda.STREAM_QUERY, handle, 0, 0, 0);
    if (done) {
      suspects.clear(launches);
    }
    return done;
  }

  @Override
  public void finish() {
    long launches = suspects.launches();
    context.call(Cuda.STREAM_SYNCHRONIZE, handle, 0, 0, 0);
    suspects.clear(launches);
  }

  @Override
  public void close() {
    try {
      context.release(Cuda.STREAM_SYNCHRONIZE, handle); // Destroying it does not wait for its work.
    } finally {
      context.suspects.remove(suspects);
      context.release(Cuda.STREAM_DESTROY, handle);
    }
  }

  /** CUDA stages pageable memory too, but on one thread. */
  private static boolean gainsByStaging(long sizeBytes) {
    return StagedCopies.threadsFor(sizeBytes) > 1;
  }
}
