package com.example.opencl;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.SymbolKernel;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.OptionalInt;

/** A kernel. OpenCL takes its arguments one by one, and the module says where each lies. */
final class OpenClKernel extends SymbolKernel {
  final long handle;
  private final Cl cl;
  private final List<Spirv.Parameter> parameters;
  private final int maxThreads;

  OpenClKernel(
      OpenClDevice device, long program, KernelSymbol symbol, List<Spirv.Parameter> parameters) {
    super(symbol);
    cl = device.cl;
    this.parameters = parameters;
    try (Arena arena = Arena.ofConfined()) {
      handle = cl.create("clCreateKernel", program, arena.allocateFrom(symbol.symbol()).address());
    }
    maxThreads =
        (int)
            cl.number("clGetKernelWorkGroupInfo", handle, device.handle, Cl.KERNEL_WORK_GROUP_SIZE);
  }

  @Override
  public OptionalInt maxThreadsPerGroup() {
    return OptionalInt.of(maxThreads);
  }

  void setArguments(Launch launch) {
    for (int index = 0; index < parameters.size(); index++) {
      Spirv.Parameter parameter = parameters.get(index);
      if (parameter.end() > launch.argumentsBytes()) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT, "the kernel " + name() + " lacks argument " + (index + 1));
      }
      long value = launch.argumentsAddress() + parameter.offset();
      switch (parameter.kind()) {
        case NUMBER -> cl.call("clSetKernelArg", handle, index, parameter.sizeBytes(), value);
        case POINTER ->
            cl.call("clSetKernelArgSVMPointer", handle, index, NativeMemory.getLong(value));
        case GROUP_POINTER ->
            cl.call("clSetKernelArg", handle, index, Math.max(1, launch.dynamicSharedBytes()), 0);
      }
    }
  }
}
