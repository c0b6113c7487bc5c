package com.example.opencl;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.SpirvProgram;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;

/** A built module. The kit runs its constructors and finds its globals, as OpenCL does not. */
final class OpenClProgram extends SpirvProgram<OpenClKernel> {
  private final OpenClDevice device;
  private final Cl cl;
  private final long handle;

  OpenClProgram(OpenClDevice device, Spirv module, String options) {
    super(device, module);
    this.device = device;
    cl = device.cl;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment code = arena.allocate(module.code().byteSize(), 4).copyFrom(module.code());
      handle = cl.create("clCreateProgramWithIL", device.context, code.address(), code.byteSize());
      build(arena.allocateFrom(options).address());
    }
  }

  @Override
  protected OpenClKernel createKernel(KernelSymbol symbol, List<Spirv.Parameter> parameters) {
    return new OpenClKernel(device, handle, symbol, parameters);
  }

  @Override
  protected void unload(Collection<OpenClKernel> kernels) {
    kernels.forEach(kernel -> cl.invoke("clReleaseKernel", kernel.handle));
    cl.invoke("clReleaseProgram", handle);
  }

  private void build(long options) {
    try {
      cl.call("clBuildProgram", handle, 0, 0, options, 0, 0);
    } catch (OffloadException failure) {
      String said = cl.text("clGetProgramBuildInfo", handle, device.handle, Cl.PROGRAM_BUILD_LOG);
      unload(List.of());
      throw new OffloadException(failure.code(), failure.getMessage() + ": " + said, failure);
    }
  }
}
