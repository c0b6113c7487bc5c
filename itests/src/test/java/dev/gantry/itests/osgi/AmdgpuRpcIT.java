package dev.gantry.itests.osgi;

import dev.gantry.api.Program;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;

/** Calls from plain kernels on the HSA double. */
public class AmdgpuRpcIT extends RpcTestBase implements NeedsGpuDrivers {
  @Override
  protected Program callers() {
    return gpuDevice(Gpu.AMDGPU, 0).load(Gpu.AMDGPU.image(Checkout.CALLERS));
  }

  @Override
  protected int lanes() {
    return 64;
  }
}
