package dev.gantry.openmp;

import dev.gantry.core.events.Audience;
import dev.gantry.core.events.DataSpan;
import dev.gantry.core.events.Events;
import dev.gantry.core.events.Origin;
import dev.gantry.core.events.TargetSpan;
import dev.gantry.openmp.binary.RegionKernel;
import dev.gantry.openmp.mapping.Journal;
import dev.gantry.openmp.mapping.SourceNames;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Target;
import org.jspecify.annotations.Nullable;

/**
 * Opens the scopes in which tools see the program's calls. Each method returns null if there is no
 * tool.
 */
final class Watching {
  /** In the C library's description of a call, beside the return address. */
  private static final long NOWAIT = Long.MIN_VALUE;

  final SourceNames names = new SourceNames();
  private final Events events;
  private volatile @Nullable NativeFunction describeCall;

  Watching(Events events) {
    this.events = events;
  }

  void describeCallsAs(Watching other) {
    describeCall = other.describeCall;
  }

  void describeCallsWith(long function) {
    describeCall = function == 0 ? null : new NativeFunction(function);
  }

  @Nullable Journal construct(
      TargetDevice target, Target.Kind kind, long location, @Nullable RegionKernel kernel) {
    Audience audience = events.audience();
    if (audience == null) {
      return null;
    }
    return begin(audience, target, kind, position(location, kernel));
  }

  SourcePosition position(long location, @Nullable RegionKernel kernel) {
    SourcePosition position = names.position(location);
    return position.isKnown() || kernel == null ? position : names.positionOf(kernel.name());
  }

  @Nullable Origin routine(TargetDevice target) {
    Audience audience = events.audience();
    return audience == null
        ? null
        : new Origin(audience, target.seen, SourcePosition.UNKNOWN, call() & ~NOWAIT);
  }

  @Nullable DataSpan operation(
      TargetDevice target,
      DataOperation.Kind kind,
      long hostAddress,
      long deviceAddress,
      long sizeBytes) {
    Origin origin = routine(target);
    return origin == null
        ? null
        : new DataSpan(origin, kind, hostAddress, deviceAddress, sizeBytes);
  }

  /** Returns how many unused bytes should follow an allocation. */
  long slackBytes(TargetDevice target) {
    Audience audience = events.audience();
    return audience != null && marginBytes(audience, target) > 0 ? Audience.SLACK_BYTES : 0;
  }

  private static long marginBytes(Audience audience, TargetDevice target) {
    return target.slot.hasHostMemory() ? audience.marginBytes() : 0;
  }

  private Journal begin(
      Audience audience, TargetDevice target, Target.Kind kind, SourcePosition position) {
    long call = call();
    TargetSpan span =
        new TargetSpan(
            new Origin(audience, target.seen, position, call & ~NOWAIT),
            kind,
            (call & NOWAIT) != 0);
    span.begin();
    return new Journal(span, names, marginBytes(audience, target));
  }

  private long call() {
    NativeFunction function = describeCall;
    return function == null ? 0 : function.call(0);
  }
}
