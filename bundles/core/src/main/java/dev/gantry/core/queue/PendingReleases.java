package dev.gantry.core.queue;

import dev.gantry.core.concurrent.Releases;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What has been closed on one device while queued work still uses it. No thread watches: a release
 * runs on whichever thread waits for one of its queues, or calls {@link #poll}, after the last use.
 */
final class PendingReleases {
  private final class Pending {
    private final List<LastUses.Position> uses;
    private final Runnable release;

    Pending(List<LastUses.Position> uses, Runnable release) {
      this.uses = uses;
      this.release = release;
    }

    /** It asks every queue, as nobody may ever wait for the others. */
    void runIfDue() {
      if (uses.stream().allMatch(LastUses.Position::isOver)) {
        run();
      }
    }

    void run() {
      if (pending.remove(this)) {
        uses.forEach(use -> count(use.queue(), -1));
        release.run();
      }
    }
  }

  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();

  /** How many releases wait for each queue, which may be of another device. */
  private final Map<WorkQueue, Integer> awaited = new ConcurrentHashMap<>();

  private volatile boolean deviceGone;

  void add(LastUses uses, Runnable release) {
    List<LastUses.Position> ahead = deviceGone ? List.of() : uses.unfinished();
    if (ahead.isEmpty()) {
      release.run();
      return;
    }
    Pending added = new Pending(ahead, release);
    ahead.forEach(use -> count(use.queue(), 1));
    pending.add(added);
    ahead.forEach(use -> use.queue().whenOver(use.position(), added::runIfDue));
    if (deviceGone) {
      added.run();
    }
  }

  /** Runs the releases whose work is over, without waiting. */
  void poll() {
    if (!awaited.isEmpty()) {
      Releases.each(awaited.keySet(), WorkQueue::retire);
    }
  }

  /** Runs them all. The gate refuses them by now, so they only settle their accounts. */
  void deviceGone() {
    deviceGone = true;
    Releases.each(pending, Pending::run);
  }

  private void count(WorkQueue queue, int change) {
    awaited.merge(queue, change, (before, added) -> before + added == 0 ? null : before + added);
  }
}
