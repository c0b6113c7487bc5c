package dev.gantry.driver.levelzero;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.SpirvProgram;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Global;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collection;
import java.util.List;

/** A module. */
final class ZeProgram extends SpirvProgram<ZeKernel> {
  /** These keep the names of globals, and let a kernel reach beyond 4 GiB of one allocation. */
  private static final String BUILD_FLAGS =
      "-ze-take-global-address -ze-opt-greater-than-4GB-buffer-required";

  private final ZeContext context;
  private final long module;

  ZeProgram(ZeDevice device, ModuleImage image) {
    super(device, image.source());
    context = device.context;
    module = build(image);
  }

  @Override
  protected ZeKernel createKernel(KernelSymbol symbol, List<Spirv.Parameter> parameters) {
    return new ZeKernel(context, module, symbol, parameters);
  }

  @Override
  protected Global locate(String name) {
    try (Arena arena = Arena.ofConfined()) {
      long size = OutWords.cleared(0);
      long address = OutWords.cleared(1);
      context.call(
          Ze.MODULE_GET_GLOBAL_POINTER, module, arena.allocateFrom(name).address(), size, address);
      return new Global(NativeMemory.getLong(address), NativeMemory.getLong(size));
    } catch (OffloadException failure) {
      throw failure.within("cannot find the global " + name);
    }
  }

  @Override
  protected void unload(Collection<ZeKernel> kernels) {
    kernels.forEach(ZeKernel::close);
    context.release(Ze.MODULE_DESTROY, module);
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
