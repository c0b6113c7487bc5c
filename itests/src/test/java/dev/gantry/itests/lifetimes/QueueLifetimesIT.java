package dev.gantry.itests.lifetimes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.queue.Marker;
import dev.gantry.core.queue.WorkQueue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A driver's queue lasts as long as anything waits on it, and a wait covers no later work. */
@Timeout(120)
class QueueLifetimesIT {
  private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

  private final Rig rig = new Rig();
  private final AtomicBoolean firstDone = new AtomicBoolean();

  @AfterEach
  void nothingWasMisused() {
    assertEquals(List.of(), rig.gpu.misuses());
  }

  @Test
  void aWaiterKeepsTheStreamOfAQueueThatIsClosedUnderIt() throws Exception {
    for (int round = 0; round < 10; round++) {
      AtomicBoolean done = new AtomicBoolean();
      WorkQueue queue = rig.newQueue(Priority.HIGH);
      queue.submit(rig.gpu.busyUntil(done::get));
      long position = queue.position();
      Rig.Task<Boolean> waiter = Rig.ask(() -> queue.await(position, MINUTE)).awaitBlocked();
      done.set(true);
      queue.close();
      assertTrue(waiter.get());
      assertEquals(0, rig.gpu.openStreams());
    }
  }

  @Test
  void aQueueThatWaitsForAClosedOneKeepsItsStream() {
    WorkQueue awaited = rig.newQueue(Priority.HIGH);
    WorkQueue waiting = rig.newQueue(Priority.HIGH);
    CompletableFuture<Void> hold = new CompletableFuture<>();
    waiting.callHost(hold::join);
    awaited.submit(rig.gpu.busyUntil(() -> true));
    waiting.waitFor(awaited, awaited.position());
    awaited.close();
    assertEquals(2, rig.gpu.openStreams());
    hold.complete(null);
    waiting.finish();
    assertEquals(1, rig.gpu.openStreams());
  }

  @Test
  void anEventDoesNotWaitForWorkThatCameWhileItWaited() throws Exception {
    WorkQueue queue = rig.newQueue(Priority.NORMAL);
    queue.submit(rig.gpu.busyUntil(firstDone::get));
    Marker event = new Marker(queue);
    Rig.Task<Boolean> waiter = Rig.ask(() -> event.await(MINUTE / 6)).awaitBlocked();
    queue.submit(rig.gpu.busyUntil(() -> false));
    firstDone.set(true);
    assertTrue(waiter.get());
    assertFalse(queue.isIdle());
  }

  @Test
  void norDoesABarePosition() throws Exception {
    WorkQueue queue = rig.newQueue(Priority.NORMAL);
    queue.submit(rig.gpu.busyUntil(firstDone::get));
    long position = queue.position();
    Rig.Task<Boolean> waiter = Rig.ask(() -> queue.await(position, MINUTE / 6)).awaitBlocked();
    queue.submit(rig.gpu.busyUntil(() -> false));
    firstDone.set(true);
    assertTrue(waiter.get());
  }

  @Test
  void aFailedQueueIsNotLentAgainAndEveryWaiterHearsOfIt() {
    WorkQueue queue = rig.newQueue(Priority.NORMAL);
    queue.callHost(
        () -> {
          throw new OffloadException(ErrorCode.INVALID_VALUE, "planned");
        });
    long position = queue.position();
    queue.close();
    assertEquals(0, rig.gpu.openStreams());
    assertEquals(
        ErrorCode.INVALID_VALUE,
        assertThrows(OffloadException.class, () -> queue.await(position, 0)).code());
  }

  @Test
  void aSoundQueueIsLentAgain() {
    for (int round = 0; round < 3; round++) {
      rig.newQueue(Priority.NORMAL).close();
    }
    assertEquals(1, rig.gpu.openStreams());
  }
}
