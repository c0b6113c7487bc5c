package dev.gantry.abi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/**
 * In a container, takes each call of libomptarget's to the program of the bundle whose code has
 * made it.
 */
final class BundleCalls {
  /** A binary as the C library has announced it. */
  record Announced(long descriptor, String path) {}

  private final OpenMpRuntime settings;
  private final DeviceRegistry registry;
  private final EntryPoints services;
  private final List<BundleProgram> programs = new CopyOnWriteArrayList<>();

  /** A new list after every change, so that a program sees by identity whether it is up to date. */
  private volatile List<Announced> announced = List.of();

  /**
   * @param settings a program with no binaries, which takes what concerns the whole process
   */
  BundleCalls(OpenMpRuntime settings, DeviceRegistry registry, EntryPoints services) {
    this.settings = settings;
    this.registry = registry;
    this.services = services;
  }

  BundleProgram begin(Bundle bundle, Tenant tenant, LongFunction<long[]> code) {
    BundleProgram program = new BundleProgram(this, bundle, tenant, code);
    programs.add(program);
    return program;
  }

  void forget(BundleProgram program) {
    programs.remove(program);
  }

  List<Announced> announced() {
    return announced;
  }

  OpenMpCalls newCalls(Tenant tenant) {
    return new OpenMpCalls(settings.forTenant(tenant), registry, services);
  }

  long call(long word, long a, long b, long c, long d, long e) {
    int operation = (int) (word & Operation.BITS);
    switch (operation) {
      case Operation.REGISTER -> announce(a, NativeMemory.getString(b));
      case Operation.UNREGISTER -> {
        announce(a, null);
        programs.forEach(program -> program.unregister(a));
      }
      case Operation.CONFIGURE,
          Operation.REQUIRE,
          Operation.SET_INFO_FLAGS,
          Operation.ADD_RPC_CALLBACK,
          Operation.CONNECT_TOOL,
          Operation.END_NATIVE_TOOL,
          Operation.HOLDS_DATA -> {
        return services.openMp.call(operation, a, b, c, d, e);
      }
      default -> {
        BundleProgram program = programOf(word >>> Operation.CALLER_SHIFT);
        if (program != null) {
          return program.call(operation, (word & Operation.FROM_NATIVE_THREAD) != 0, a, b, c, d, e);
        }
        if (operation != Operation.DEVICE_COUNT) {
          registry
              .log()
              .error(
                  new OffloadException(
                      ErrorCode.UNINITIALIZED,
                      "code that no running bundle has loaded is offloading, and its thread is held"));
          return Upcall.FATAL;
        }
      }
    }
    return 0;
  }

  /** With no path it takes a binary away. */
  private synchronized void announce(long descriptor, @Nullable String path) {
    List<Announced> next = new ArrayList<>(announced);
    next.removeIf(binary -> binary.descriptor() == descriptor);
    if (path != null) {
      next.add(new Announced(descriptor, path));
    }
    announced = next;
  }

  /**
   * The code's owner decides. The thread does if there are several, or none, as after a tail call.
   */
  private @Nullable BundleProgram programOf(long caller) {
    BundleProgram first = null;
    int owners = 0;
    for (BundleProgram program : programs) {
      if (program.owns(caller) && (owners++ == 0 || Objects.requireNonNull(first).hasEnded())) {
        first = program;
      }
    }
    if (owners == 1) {
      return first;
    }
    BundleProgram chosen =
        Optional.ofNullable(BundleProgram.calledByThisThread())
            .or(this::programOnStack)
            .orElse(first);
    if (chosen == null && programs.size() == 1) {
      chosen = programs.stream().findAny().orElse(null);
    }
    if (chosen != null && owners == 0) {
      chosen.own(caller); // It is being loaded, or a library has loaded it.
    }
    return chosen;
  }

  private Optional<BundleProgram> programOnStack() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .map(frame -> FrameworkUtil.getBundle(frame.getDeclaringClass()))
                    .flatMap(
                        bundle ->
                            programs.stream()
                                .filter(
                                    program ->
                                        program.bundle.equals(bundle) && !program.hasEnded()))
                    .findFirst());
  }
}
