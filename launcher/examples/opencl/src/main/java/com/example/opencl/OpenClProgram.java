package com.example.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.MutableLaunch;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A built module. OpenCL neither runs constructors nor tells where a global lies, so the module
 * gets kernels that do.
 */
final class OpenClProgram implements Program {
  private final OpenClDevice device;
  private final Cl cl;
  private final Spirv module;
  private final long handle;
  private final Map<String, OpenClKernel> kernels = new ConcurrentHashMap<>();
  private final AtomicBoolean constructed = new AtomicBoolean();

  /** An address and a size for each global, once one is asked for. Guarded by this. */
  private long[] places;

  OpenClProgram(OpenClDevice device, Spirv source, String options) {
    this.device = device;
    cl = device.cl;
    module = source.withConstructors().withLocator();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment code = arena.allocate(module.code().byteSize(), 4).copyFrom(module.code());
      handle = cl.create("clCreateProgramWithIL", device.context, code.address(), code.byteSize());
      build(arena.allocateFrom(options).address());
    }
    device.log.debug("built the kernels " + source.kernels() + " with '" + options + "'");
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    return KernelSymbol.find(module.kernels(), name)
        .map(
            symbol ->
                kernels.computeIfAbsent(
                    name, _ -> new OpenClKernel(device, handle, module, symbol)));
  }

  @Override
  public synchronized Optional<Global> global(String name) {
    int index = module.globals().indexOf(name);
    if (index < 0) {
      return Optional.empty();
    }
    if (places == null) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment table = arena.allocate(JAVA_LONG, 2L * module.globals().size());
        runAlone(List.of(Spirv.LOCATOR), arena.allocateFrom(JAVA_LONG, table.address()));
        places = table.toArray(JAVA_LONG);
      }
    }
    return Optional.of(new Global(places[2 * index], places[2 * index + 1]));
  }

  @Override
  public void construct() {
    runAlone(module.constructors(), MemorySegment.NULL);
    constructed.set(true);
  }

  @Override
  public void destruct() {
    if (constructed.getAndSet(false)) {
      runAlone(module.destructors(), MemorySegment.NULL);
    }
  }

  @Override
  public void close() {
    try {
      destruct();
    } finally {
      kernels.values().forEach(kernel -> cl.invoke("clReleaseKernel", kernel.handle));
      cl.invoke("clReleaseProgram", handle);
    }
  }

  private void build(long options) {
    try {
      cl.call("clBuildProgram", handle, 0, 0, options, 0, 0);
    } catch (OffloadException failure) {
      String said = cl.text("clGetProgramBuildInfo", handle, device.handle, Cl.PROGRAM_BUILD_LOG);
      cl.invoke("clReleaseProgram", handle);
      throw new OffloadException(
          failure.code(), failure.getMessage() + ": " + said.replace("\n", "; "), failure);
    }
  }

  /** Runs each kernel on one thread, and waits. */
  private void runAlone(List<String> names, MemorySegment arguments) {
    MutableLaunch launch = new MutableLaunch();
    launch.setArguments(arguments.address(), (int) arguments.byteSize());
    for (int axis = 0; axis < 3; axis++) {
      launch.setAxis(axis, 1, 1);
    }
    try (OpenClStream stream = device.newStream()) {
      names.forEach(name -> stream.launch(kernel(name).orElseThrow(), launch));
      stream.finish();
    }
  }
}
