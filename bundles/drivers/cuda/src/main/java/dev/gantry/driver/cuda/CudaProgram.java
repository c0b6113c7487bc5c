package dev.gantry.driver.cuda;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.image.Elf;
import dev.gantry.image.Images;
import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A module, from a cubin or from PTX. */
final class CudaProgram implements Program {
  private static final int LOG_BYTES = 4096;

  private final CudaDevice device;
  private final CudaContext context;
  private final long module;
  private final NavigableSet<String> symbols;

  /** Whether its constructors have run and its destructors have not. */
  private final AtomicBoolean constructed;

  private CudaProgram(
      CudaDevice device, long module, NavigableSet<String> symbols, AtomicBoolean constructed) {
    this.device = device;
    context = device.context;
    this.module = module;
    this.symbols = symbols;
    this.constructed = constructed;
  }

  static CudaProgram load(CudaDevice device, DeviceImage image) {
    // libcuda is given no size, so this also has to find out whether the image is whole.
    NavigableSet<String> symbols = Images.symbols(image);
    if (Elf.matches(image.bytes())) {
      device.limits.provideFor(Elf.read(image.bytes()));
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment terminated =
          arena.allocate(image.bytes().byteSize() + 1, Long.BYTES).copyFrom(image.bytes());
      MemorySegment log = arena.allocate(LOG_BYTES);
      MemorySegment options =
          arena.allocateFrom(
              ValueLayout.JAVA_INT,
              CudaAbi.CU_JIT_ERROR_LOG_BUFFER,
              CudaAbi.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
      MemorySegment values =
          arena.allocateFrom(ValueLayout.JAVA_LONG, log.address(), LOG_BYTES - 1);
      long module = arena.allocate(ValueLayout.JAVA_LONG).address();
      int status =
          device.context.status(
              Cuda.MODULE_LOAD,
              module,
              terminated.address(),
              2,
              options.address(),
              values.address(),
              0);
      try {
        device.context.check(Cuda.MODULE_LOAD, status);
      } catch (OffloadException failure) {
        String reason = log.getString(0).strip().replace("\n", "; ");
        throw reason.isEmpty()
            ? failure
            : new OffloadException(failure.code(), failure.getMessage() + ": " + reason, failure);
      }
      return new CudaProgram(device, NativeMemory.getLong(module), symbols, new AtomicBoolean());
    }
  }

  @SuppressWarnings("unchecked")
  static CudaProgram adopt(CudaDevice device, Map<String, Object> description) {
    return new CudaProgram(
        device,
        (Long) Objects.requireNonNull(description.get("module")),
        (NavigableSet<String>) Objects.requireNonNull(description.get("symbols")),
        (AtomicBoolean) Objects.requireNonNull(description.get("constructed")));
  }

  Map<String, Object> describe() {
    return Map.of("module", module, "symbols", symbols, "constructed", constructed);
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    return KernelSymbol.find(symbols, name).flatMap(this::function);
  }

  @Override
  public Optional<Global> global(String name) {
    try (Arena arena = Arena.ofConfined()) {
      long address = OutWords.cleared(0);
      long size = OutWords.cleared(1);
      return symbols.contains(name)
              && context.callUnless(
                  CudaAbi.CUDA_ERROR_NOT_FOUND,
                  Cuda.MODULE_GET_GLOBAL,
                  address,
                  size,
                  module,
                  arena.allocateFrom(name).address())
          ? Optional.of(new Global(NativeMemory.getLong(address), NativeMemory.getLong(size)))
          : Optional.empty();
    }
  }

  @Override
  public void construct() {
    runAll("init");
    constructed.set(true);
  }

  @Override
  public void destruct() {
    if (constructed.getAndSet(false) && context.fault() == null) {
      runAll("fini");
    }
  }

  @Override
  public void close() {
    try {
      destruct();
    } finally {
      context.release(Cuda.MODULE_UNLOAD, module);
    }
  }

  private Optional<Kernel> function(KernelSymbol symbol) {
    try (Arena arena = Arena.ofConfined()) {
      long handle = OutWords.cleared(0);
      return context.callUnless(
              CudaAbi.CUDA_ERROR_NOT_FOUND,
              Cuda.MODULE_GET_FUNCTION,
              handle,
              module,
              arena.allocateFrom(symbol.symbol()).address(),
              0)
          ? Optional.of(new CudaKernel(context, symbol, NativeMemory.getLong(handle)))
          : Optional.empty();
    }
  }

  /**
   * PTX has no sections, so LLVM leaves each constructor's address in a variable whose name ends in
   * its priority, and a kernel that walks an array of them which the host has to make.
   */
  private void runAll(String phase) {
    Optional<Kernel> walker = kernel("nvptx$device$" + phase);
    String prefix = "__" + phase + "_array_";
    List<String> entries =
        symbols.subSet(prefix + "object_", prefix + "object`").stream()
            .sorted(Comparator.comparingLong(CudaProgram::priorityOf))
            .toList();
    if (walker.isEmpty() || entries.isEmpty()) {
      return;
    }
    long sizeBytes = (long) entries.size() * Long.BYTES;
    long array = device.allocate(MemoryKind.DEVICE, sizeBytes, Long.BYTES);
    try (Arena arena = Arena.ofConfined();
        CudaStream stream = new CudaStream(device)) {
      for (int index = 0; index < entries.size(); index++) {
        stream.copyOnDevice(
            array + (long) index * Long.BYTES, addressOf(entries.get(index)), Long.BYTES);
      }
      long bounds = arena.allocateFrom(ValueLayout.JAVA_LONG, array, array + sizeBytes).address();
      stream.copyToDevice(addressOf(prefix + "start"), bounds, Long.BYTES);
      stream.copyToDevice(addressOf(prefix + "end"), bounds + Long.BYTES, Long.BYTES);
      stream.launch(walker.get(), Launches.SINGLE);
      stream.finish();
    } finally {
      device.free(MemoryKind.DEVICE, array, sizeBytes);
    }
  }

  private static long priorityOf(String entry) {
    String digits = entry.substring(entry.lastIndexOf('_') + 1);
    if (!digits.matches("\\d{1,10}")) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY, "the device image is corrupt: " + entry + " has no priority");
    }
    return Long.parseLong(digits);
  }

  private long addressOf(String name) {
    return global(name)
        .orElseThrow(
            () ->
                new OffloadException(
                    ErrorCode.INVALID_BINARY, "the device image is corrupt: it lacks " + name))
        .deviceAddress();
  }
}
