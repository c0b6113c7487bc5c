package dev.gantry.itests.osgi;

import dev.gantry.api.Program;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;

/** Calls from plain kernels on the CUDA double. */
public class CudaRpcIT extends RpcTestBase implements NeedsGpuDrivers {
  @Override
  protected Program callers() {
    return gpuDevice(Gpu.CUDA, 0).load(Gpu.CUDA.image(Checkout.CALLERS));
  }

  @Override
  protected int lanes() {
    return 32;
  }
}
