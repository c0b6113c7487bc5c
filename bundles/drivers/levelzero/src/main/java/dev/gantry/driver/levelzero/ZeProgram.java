package dev.gantry.driver.levelzero;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A module. */
final class ZeProgram implements Program {
  /** These keep the names of globals, and let a kernel reach beyond 4 GiB of one allocation. */
  private static final String BUILD_FLAGS =
      "-ze-take-global-address -ze-opt-greater-than-4GB-buffer-required";

  private final ZeDevice device;
  private final ZeContext context;
  private final Spirv source;
  private final long module;
  private final Map<String, ZeKernel> kernels = new ConcurrentHashMap<>();

  /** Whether its constructors have run and its destructors have not. */
  private final AtomicBoolean constructed = new AtomicBoolean();

  ZeProgram(ZeDevice device, ModuleImage image) {
    this.device = device;
    context = device.context;
    source = image.source();
    module = build(image);
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    return KernelSymbol.find(source.kernels(), name)
        .map(
            symbol ->
                kernels.computeIfAbsent(
                    name, _ -> new ZeKernel(context, module, symbol, source.parametersOf(symbol))));
  }

  @Override
  public Optional<Global> global(String name) {
    if (!source.hasGlobal(name)) {
      return Optional.empty();
    }
    try (Arena arena = Arena.ofConfined()) {
      long size = OutWords.cleared(0);
      long address = OutWords.cleared(1);
      context.call(
          Ze.MODULE_GET_GLOBAL_POINTER, module, arena.allocateFrom(name).address(), size, address);
      return Optional.of(new Global(NativeMemory.getLong(address), NativeMemory.getLong(size)));
    } catch (OffloadException failure) {
      throw failure.within("cannot find the global " + name);
    }
  }

  @Override
  public void construct() {
    runAll(source.constructors());
    constructed.set(true);
  }

  @Override
  public void destruct() {
    if (constructed.getAndSet(false) && context.fault() == null) {
      runAll(source.destructors());
    }
  }

  @Override
  public void close() {
    try {
      destruct();
    } finally {
      kernels.values().forEach(ZeKernel::close);
      context.release(Ze.MODULE_DESTROY, module);
    }
  }

  private void runAll(List<String> names) {
    if (!names.isEmpty()) {
      try (ZeStream stream = new ZeStream(device)) {
        names.forEach(name -> stream.launch(kernel(name).orElseThrow(), Launches.SINGLE));
        stream.finish();
      }
    }
  }

  private long build(ModuleImage image) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment code =
          arena.allocate(image.code().byteSize(), Long.BYTES).copyFrom(image.code());
      Struct description =
          Struct.of(arena, ZeAbi.ze_module_desc_t__, ZeAbi.ZE_STRUCTURE_TYPE_MODULE_DESC)
              .withInt(ZeAbi.ze_module_desc_t__format, image.format())
              .withLong(ZeAbi.ze_module_desc_t__inputSize, code.byteSize())
              .withLong(ZeAbi.ze_module_desc_t__pInputModule, code.address())
              .withLong(
                  ZeAbi.ze_module_desc_t__pBuildFlags, arena.allocateFrom(BUILD_FLAGS).address());
      long built = arena.allocate(ValueLayout.JAVA_LONG).address();
      long log = arena.allocate(ValueLayout.JAVA_LONG).address();
      int status =
          Ze.MODULE_CREATE.status(
              context.handle, context.adapter.device, description.address(), built, log, 0);
      try {
        context.check(Ze.MODULE_CREATE, status);
        return NativeMemory.getLong(built);
      } catch (OffloadException failure) {
        throw withLog(failure, NativeMemory.getLong(log), arena);
      } finally {
        if (NativeMemory.getLong(log) != 0) {
          context.release(Ze.MODULE_BUILD_LOG_DESTROY, NativeMemory.getLong(log));
        }
      }
    }
  }

  private OffloadException withLog(OffloadException failure, long log, Arena arena) {
    if (log == 0) {
      return failure;
    }
    try {
      long size = OutWords.cleared(0);
      context.call(Ze.MODULE_BUILD_LOG_GET_STRING, log, size, 0, 0);
      MemorySegment text = arena.allocate(NativeMemory.getLong(size) + 1);
      context.call(Ze.MODULE_BUILD_LOG_GET_STRING, log, size, text.address(), 0);
      String reason = text.getString(0).strip().replaceAll("\\s*\n\\s*", "; ");
      return reason.isEmpty()
          ? failure
          : new OffloadException(failure.code(), failure.getMessage() + ": " + reason, failure);
    } catch (OffloadException also) {
      failure.addSuppressed(also);
      return failure;
    }
  }
}
