package dev.gantry.driver.kit;

import dev.gantry.MemoryKind;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A program from SPIR-V. It does what vendors' libraries leave undone: it finds a kernel by its
 * name in the source, runs constructors and destructors, and can locate globals.
 *
 * @param <K> the driver's type of kernel
 */
public abstract class SpirvProgram<K extends Kernel> implements Program {
  private final StreamDevice<?> device;
  private final Spirv module;
  private final Map<String, K> kernels = new ConcurrentHashMap<>();

  /** Whether its constructors have run and its destructors have not. */
  private final AtomicBoolean constructed = new AtomicBoolean();

  /** What the locator has written. Threads that race to fill it get the same. */
  private volatile long @Nullable [] places;

  /**
   * Makes a program whose code the subclass gives to the vendor's library.
   *
   * @param module that code, from {@link Spirv#withConstructors}, and also from {@link
   *     Spirv#withLocator} unless {@link #locate} is overridden
   */
  protected SpirvProgram(StreamDevice<?> device, Spirv module) {
    this.device = device;
    this.module = module;
  }

  /** Creates one of the module's kernels, when it is first asked for. Any thread may call it. */
  protected abstract K createKernel(KernelSymbol symbol, List<Spirv.Parameter> parameters);

  /** Releases the kernels that were created, and then the vendor's module. */
  protected abstract void unload(Collection<K> created);

  /** Returns where one of {@link Spirv#globals} lies. By default it asks {@link Spirv#LOCATOR}. */
  protected Global locate(String name) {
    long[] known = places;
    if (known == null) {
      places = known = runLocator();
    }
    int index = module.globals().indexOf(name);
    return new Global(known[2 * index], known[2 * index + 1]);
  }

  @Override
  public final Optional<Kernel> kernel(String name) {
    return KernelSymbol.find(module.kernels(), name)
        .map(
            symbol ->
                kernels.computeIfAbsent(
                    name, _ -> createKernel(symbol, module.parametersOf(symbol))));
  }

  @Override
  public final Optional<Global> global(String name) {
    return module.hasGlobal(name) ? Optional.of(locate(name)) : Optional.empty();
  }

  @Override
  public final void construct() {
    runAlone(module.constructors(), MemorySegment.NULL);
    constructed.set(true);
  }

  @Override
  public final void destruct() {
    if (constructed.getAndSet(false) && device.fault().isEmpty()) {
      runAlone(module.destructors(), MemorySegment.NULL);
    }
  }

  @Override
  public final void close() {
    try {
      destruct();
    } finally {
      unload(kernels.values());
    }
  }

  private long[] runLocator() {
    long sizeBytes = 2L * Long.BYTES * module.globals().size();
    long table = device.allocate(MemoryKind.PINNED, sizeBytes, Long.BYTES);
    try (Arena arena = Arena.ofConfined()) {
      runAlone(List.of(Spirv.LOCATOR), arena.allocateFrom(ValueLayout.JAVA_LONG, table));
      return NativeMemory.segment(table, sizeBytes).toArray(ValueLayout.JAVA_LONG);
    } finally {
      device.free(MemoryKind.PINNED, table, sizeBytes);
    }
  }

  /** Runs each kernel on one thread, and waits. */
  private void runAlone(List<String> names, MemorySegment arguments) {
    if (names.isEmpty()) {
      return;
    }
    MutableLaunch launch = new MutableLaunch();
    launch.setArguments(arguments.address(), (int) arguments.byteSize());
    for (int axis = 0; axis < 3; axis++) {
      launch.setAxis(axis, 1, 1);
    }
    try (CommandStream stream = device.newStream()) {
      for (String name : names) {
        stream.launch(
            kernel(name)
                .orElseThrow(
                    () -> new IllegalStateException("the module was not given the kernel " + name)),
            launch);
      }
      stream.flush();
      stream.finish();
    }
  }
}
