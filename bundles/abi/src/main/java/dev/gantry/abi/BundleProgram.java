package dev.gantry.abi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Gate;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.openmp.BundlePrograms;
import dev.gantry.spi.ffi.NativeMemory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/**
 * One bundle's OpenMP program. What would end a process ends only its present run: the calls under
 * way throw, all that it has on the devices goes, and the next call begins a new run.
 */
final class BundleProgram implements BundlePrograms.Program {
  /** The program from one failure to the next. */
  private final class Run {
    final OpenMpCalls calls = owner.newCalls(tenant);
    final Gate gate = new Gate();

    /** The descriptors of its binaries. Guarded by this. */
    private final Set<Long> registered = new HashSet<>();

    // What it has last been brought up to date with.
    private volatile @Nullable List<BundleCalls.Announced> seenBinaries;
    private volatile long @Nullable [] seenRanges;

    @SuppressWarnings("ReferenceEquality") // Every change makes new ones.
    void catchUp() {
      if (seenBinaries != owner.announced() || seenRanges != ranges) {
        registerNew();
      }
    }

    private synchronized void registerNew() {
      List<BundleCalls.Announced> binaries = owner.announced();
      long[] own = ranges;
      for (BundleCalls.Announced binary : binaries) {
        if (owns(binary.descriptor()) && !registered.contains(binary.descriptor())) {
          calls.runtime.register(binary.descriptor(), binary.path(), true);
          registered.add(binary.descriptor());
        }
      }
      seenRanges = own;
      seenBinaries = binaries;
    }

    synchronized boolean forget(long descriptor) {
      return registered.remove(descriptor);
    }

    /** It waits for as long as a kernel runs, since that may touch what is freed here. */
    void end() {
      while (!gate.shut(Duration.ofSeconds(1))) {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      }
      try {
        calls.runtime.end();
      } catch (OffloadException failure) {
        tenant.report(failure.within("cannot release its OpenMP program").getMessage());
      }
    }
  }

  /** The programs that a thread is loading or calling, the innermost first. */
  private static final ThreadLocal<@Nullable ArrayDeque<BundleProgram>> CALLED =
      new ThreadLocal<>();

  final Bundle bundle;

  private final BundleCalls owner;
  private final Tenant tenant;
  private final LongFunction<long[]> code;

  // Written under this.
  /** The begin and end of each of its libraries. */
  private volatile long[] ranges = {};

  private volatile @Nullable Run run;
  private volatile @Nullable OffloadException failure;
  private int callsUnderWay;
  private volatile boolean ended;

  BundleProgram(BundleCalls owner, Bundle bundle, Tenant tenant, LongFunction<long[]> code) {
    this.owner = owner;
    this.bundle = bundle;
    this.tenant = tenant;
    this.code = code;
  }

  @Override
  public void own(long address) {
    long[] more = code.apply(address);
    synchronized (this) {
      if (more.length > 0) {
        ranges = LongStream.concat(Arrays.stream(ranges), Arrays.stream(more)).toArray();
      }
    }
  }

  @Override
  public boolean owns(long address) {
    long[] own = ranges;
    for (int at = 0; at < own.length; at += 2) {
      if (address >= own[at] && address < own[at + 1]) {
        return true;
      }
    }
    return false;
  }

  /** A constructor cannot be left midway, so its failed constructs are skipped and then thrown. */
  @Override
  public <T> T loading(Supplier<T> action) {
    beginCall();
    try {
      return action.get();
    } finally {
      endCall();
    }
  }

  @Override
  public void beginCall() {
    synchronized (this) {
      if (failure != null) {
        throw thrown(failure);
      }
      callsUnderWay++;
    }
    ArrayDeque<BundleProgram> called = Objects.requireNonNullElseGet(CALLED.get(), ArrayDeque::new);
    called.push(this);
    CALLED.set(called);
  }

  @Override
  public void endCall() {
    Objects.requireNonNull(CALLED.get()).pop();
    OffloadException cause;
    Run spent = null;
    synchronized (this) {
      cause = failure;
      if (--callsUnderWay == 0 && cause != null && !ended) {
        spent = run;
        run = null;
        failure = null;
      }
    }
    if (spent != null) {
      spent.end();
    }
    if (cause != null) {
      throw thrown(cause);
    }
  }

  @Override
  public void end() {
    Run last;
    synchronized (this) {
      ended = true;
      failure =
          Objects.requireNonNullElse(
              failure,
              new OffloadException(
                  ErrorCode.INVALID_NULL_HANDLE, "this OpenMpLibraries service has been released"));
      last = run;
    }
    if (last != null) {
      last.end();
    }
  }

  @Override
  public void forget() {
    owner.forget(this);
  }

  static @Nullable BundleProgram calledByThisThread() {
    ArrayDeque<BundleProgram> called = CALLED.get();
    return called == null ? null : called.peek();
  }

  boolean hasEnded() {
    return ended;
  }

  /** Returns what the C library takes from Java. */
  long call(int operation, boolean onNativeThread, long a, long b, long c, long d, long e) {
    if (operation == Operation.FAIL) {
      return fail(
          new OffloadException(ErrorCode.INVALID_ARGUMENT, NativeMemory.getString(a)),
          onNativeThread);
    }
    Run current = run;
    current = current != null ? current : beginRun();
    OffloadException earlier = failure;
    // With no devices, the C library would take their pointers for the host's.
    if (operation == Operation.DEVICE_COUNT && earlier != null) {
      return current.calls.runtime.deviceCountSoFar();
    }
    if (earlier != null || !current.gate.tryEnter()) {
      return fail(
          Objects.requireNonNullElseGet(
              earlier,
              () ->
                  new OffloadException(
                      ErrorCode.INVALID_DEVICE, "another of its calls has failed")),
          onNativeThread);
    }
    try {
      current.catchUp();
      return current.calls.call(operation, a, b, c, d, e);
    } catch (Throwable thrown) {
      OffloadException fatal = current.calls.reportUnlessFatal(operation, a, thrown);
      return fatal == null ? Operation.FAILED : fail(fatal, onNativeThread);
    } finally {
      current.gate.leave();
    }
  }

  /** The caller holds the dynamic loader's lock. */
  void unregister(long descriptor) {
    Run current = run;
    if (current != null && current.gate.tryEnter()) {
      try {
        if (current.forget(descriptor)) {
          current.calls.runtime.unregister(descriptor);
        }
      } catch (OffloadException refused) {
        tenant.report(refused.within("cannot unload a library").getMessage());
      } finally {
        current.gate.leave();
      }
    }
  }

  private synchronized Run beginRun() {
    Run current = run;
    if (current == null) {
      run = current = new Run();
      if (ended) {
        current.end();
      }
    }
    return current;
  }

  /**
   * A call that cannot throw must not return either, so its thread is held and its bundle stopped.
   */
  private long fail(OffloadException cause, boolean onNativeThread) {
    boolean willThrow;
    boolean isNews;
    synchronized (this) {
      willThrow = equals(calledByThisThread()) || (onNativeThread && callsUnderWay > 0);
      isNews = willThrow ? failure == null : !ended;
      failure = Objects.requireNonNullElse(failure, cause);
      ended |= !willThrow;
    }
    if (isNews && willThrow) {
      tenant.report("a construct has failed: " + cause.getMessage());
    } else if (isNews) {
      tenant.report(
          "it is stopped, and the calling thread held, as a construct has failed in a call that OpenMpLibraries.function has not made: "
              + cause.getMessage());
      Thread.ofPlatform().name("gantry-stop").daemon().start(this::stopBundle);
    }
    return willThrow ? Operation.ABANDONED : Upcall.FATAL;
  }

  private void stopBundle() {
    try {
      if (bundle.getBundleId() != 0) {
        bundle.stop(Bundle.STOP_TRANSIENT);
      }
    } catch (BundleException | IllegalStateException refused) {
      tenant.report("it cannot be stopped: " + refused.getMessage());
    }
  }

  private static OffloadException thrown(OffloadException cause) {
    return new OffloadException(cause.code(), cause.getMessage(), cause);
  }
}
