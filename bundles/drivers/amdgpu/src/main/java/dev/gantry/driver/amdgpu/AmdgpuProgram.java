package dev.gantry.driver.amdgpu;

import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.image.Elf;
import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** An executable of one code object. */
final class AmdgpuProgram implements Program {
  private final AmdgpuDevice device;
  private final long executable;
  private final NavigableMap<String, Map<?, ?>> kernels;

  /** ROCr keeps pointing into the code object, for debuggers. */
  private final MemorySegment code;

  /** Whether its constructors have run and its destructors have not. */
  private final AtomicBoolean constructed;

  private AmdgpuProgram(
      AmdgpuDevice device,
      long executable,
      NavigableMap<String, Map<?, ?>> kernels,
      MemorySegment code,
      AtomicBoolean constructed) {
    this.device = device;
    this.executable = executable;
    this.kernels = kernels;
    this.code = code;
    this.constructed = constructed;
  }

  static AmdgpuProgram load(AmdgpuDevice device, MemorySegment image) {
    NavigableMap<String, Map<?, ?>> kernels = new TreeMap<>(Metadata.kernelsOf(Elf.read(image)));
    MemorySegment code = Arena.ofAuto().allocate(image.byteSize(), Long.BYTES).copyFrom(image);
    long out = OutWords.cleared(1);
    Hsa.READER_CREATE.call(code.address(), code.byteSize(), out, 0, 0);
    long reader = NativeMemory.getLong(out);
    try {
      Hsa.EXECUTABLE_CREATE.call(
          HsaAbi.HSA_PROFILE_FULL, HsaAbi.HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, 0, out, 0);
      long executable = NativeMemory.getLong(out);
      try {
        Hsa.EXECUTABLE_LOAD.call(executable, device.agent.handle, reader, 0, 0);
        Hsa.EXECUTABLE_FREEZE.call(executable, 0);
      } catch (OffloadException failure) {
        Hsa.EXECUTABLE_DESTROY.call(executable, 0);
        throw failure;
      }
      return new AmdgpuProgram(device, executable, kernels, code, new AtomicBoolean());
    } finally {
      Hsa.READER_DESTROY.call(reader, 0);
    }
  }

  @SuppressWarnings("unchecked")
  static AmdgpuProgram adopt(AmdgpuDevice device, Map<String, Object> description) {
    return new AmdgpuProgram(
        device,
        (Long) Objects.requireNonNull(description.get("executable")),
        (NavigableMap<String, Map<?, ?>>) Objects.requireNonNull(description.get("kernels")),
        (MemorySegment) Objects.requireNonNull(description.get("code")),
        (AtomicBoolean) Objects.requireNonNull(description.get("constructed")));
  }

  Map<String, Object> describe() {
    return Map.of(
        "executable", executable, "kernels", kernels, "code", code, "constructed", constructed);
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    KernelSymbol symbol = KernelSymbol.find(kernels.navigableKeySet(), name).orElse(null);
    long descriptor = symbol == null ? 0 : find(symbol.symbol() + ".kd");
    if (symbol == null || descriptor == 0) {
      return Optional.empty();
    }
    long object =
        Hsa.SYMBOL_GET_INFO.info(descriptor, HsaAbi.HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
    return Optional.of(
        new AmdgpuKernel(
            symbol,
            object,
            Objects.requireNonNull(kernels.get(symbol.symbol())),
            device.info,
            device.tuning.stackBytes));
  }

  @Override
  public Optional<Global> global(String name) {
    long symbol = find(name);
    if (symbol == 0
        || (int) Hsa.SYMBOL_GET_INFO.info(symbol, HsaAbi.HSA_EXECUTABLE_SYMBOL_INFO_TYPE)
            != HsaAbi.HSA_SYMBOL_KIND_VARIABLE) {
      return Optional.empty();
    }
    return Optional.of(
        new Global(
            Hsa.SYMBOL_GET_INFO.info(symbol, HsaAbi.HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS),
            Hsa.SYMBOL_GET_INFO.info(symbol, HsaAbi.HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)));
  }

  @Override
  public void construct() {
    kernel("amdgcn.device.init").ifPresent(this::run);
    constructed.set(true);
  }

  @Override
  public void destruct() {
    if (constructed.getAndSet(false) && device.faults.fault() == null) {
      kernel("amdgcn.device.fini").ifPresent(this::run);
    }
  }

  @Override
  public void close() {
    try {
      destruct();
    } finally {
      Hsa.EXECUTABLE_DESTROY.call(executable, 0);
    }
  }

  private void run(Kernel kernel) {
    try (AmdgpuStream stream = new AmdgpuStream(device, Priority.NORMAL)) {
      stream.launch(kernel, Launches.SINGLE);
      stream.finish();
    }
  }

  private long find(String name) {
    try (Arena arena = Arena.ofConfined()) {
      long out = OutWords.cleared(1);
      long agent = arena.allocateFrom(ValueLayout.JAVA_LONG, device.agent.handle).address();
      int status =
          (int) Hsa.GET_SYMBOL.value(executable, arena.allocateFrom(name).address(), agent, out, 0);
      if (status == HsaAbi.HSA_STATUS_ERROR_INVALID_SYMBOL_NAME) {
        return 0;
      }
      Hsa.GET_SYMBOL.check(status);
      return NativeMemory.getLong(out);
    }
  }
}
