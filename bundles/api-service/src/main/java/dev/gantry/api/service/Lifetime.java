package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.queue.LastUses;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides the race between using something and closing it: the release runs once, when it is closed
 * and its last user has left. Closing it first closes what was made from it, the newest first.
 */
final class Lifetime {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final String what;
  private final @Nullable Lifetime owner;
  private final Runnable release;

  /** Where queues have used it. */
  final LastUses queued;

  /** The number of users, with {@link #CLOSED} set once no more may come. */
  private final AtomicInteger state = new AtomicInteger();

  /** Set if it was closed because the device had gone. */
  private volatile @Nullable OffloadException loss;

  /** Guarded by itself. */
  private final SequencedSet<Lifetime> parts = new LinkedHashSet<>();

  /** The lifetime of a whole, which has parts and nothing of its own to release. */
  Lifetime(String what) {
    this(what, null, new LastUses(), () -> {});
  }

  private Lifetime(String what, @Nullable Lifetime owner, LastUses queued, Runnable release) {
    this.queued = queued;
    this.what = what;
    this.owner = owner;
    this.release = release;
  }

  /**
   * Returns the lifetime of something that has just been made, or releases it if this has closed
   * meanwhile.
   */
  Lifetime own(String part, Runnable releasePart) {
    return ownQueued(part, _ -> releasePart.run());
  }

  /** Likewise for something that queued work may use, whose release has to wait for that. */
  Lifetime ownQueued(String part, Consumer<LastUses> releasePart) {
    LastUses uses = new LastUses();
    Lifetime lifetime = new Lifetime(part, this, uses, () -> releasePart.accept(uses));
    synchronized (parts) {
      if (isOpen()) {
        parts.add(lifetime);
        return lifetime;
      }
    }
    releasePart.accept(uses);
    throw whyClosed();
  }

  boolean isOpen() {
    return state.get() >= 0;
  }

  void requireOpen() {
    if (!isOpen()) {
      throw whyClosed();
    }
  }

  void acquire() {
    int seen;
    do {
      seen = state.get();
      if (seen < 0) {
        throw whyClosed();
      }
    } while (!state.compareAndSet(seen, seen + 1));
  }

  void leave() {
    if (state.decrementAndGet() == CLOSED) {
      release.run();
    }
  }

  /** Runs an action while none of the lifetimes can end. */
  static void using(Lifetime[] lifetimes, Runnable action) {
    int acquired = 0;
    try {
      for (; acquired < lifetimes.length; acquired++) {
        lifetimes[acquired].acquire();
      }
      action.run();
    } finally {
      while (acquired > 0) {
        lifetimes[--acquired].leave();
      }
    }
  }

  /** Closes everything even if a release fails, and then throws the first failure. */
  void close() {
    // The closer counts as a user, so that the release comes after those of the parts.
    if (state.getAndUpdate(seen -> seen < 0 ? seen : (seen + 1) | CLOSED) < 0) {
      return;
    }
    List<Lifetime> newestFirst;
    synchronized (parts) {
      newestFirst = List.copyOf(parts.reversed());
    }
    RuntimeException failure = null;
    for (Lifetime part : newestFirst) {
      try {
        part.close();
      } catch (RuntimeException thrown) {
        failure = failure == null ? thrown : failure;
      }
    }
    if (owner != null) {
      synchronized (owner.parts) {
        owner.parts.remove(this);
      }
    }
    leave();
    if (failure != null) {
      throw failure;
    }
  }

  /** Closes it because its device has gone, which is then what its parts throw. */
  void forfeit(OffloadException cause) {
    loss = cause;
    try {
      close();
    } catch (OffloadException nothingIsLeftToRelease) {
      // A mapping cannot be copied back.
    }
  }

  private OffloadException whyClosed() {
    for (Lifetime each = this; each != null; each = each.owner) {
      OffloadException cause = each.loss;
      if (cause != null) {
        return new OffloadException(cause.code(), cause.getMessage());
      }
    }
    return closed(what);
  }

  static OffloadException closed(String what) {
    return new OffloadException(ErrorCode.INVALID_NULL_HANDLE, what + " is closed");
  }

  /** Returns the implementation behind an interface of the API. */
  static <T> T cast(Class<T> type, @Nullable Object given, String what) {
    if (!type.isInstance(given)) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_HANDLE, what + " is null, or was not made by Gantry");
    }
    return type.cast(given);
  }
}
