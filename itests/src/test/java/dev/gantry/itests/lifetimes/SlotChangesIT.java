package dev.gantry.itests.lifetimes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.itests.doubles.ScriptedGpu;
import dev.gantry.spi.Driver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Changes of driver while work goes on, and drivers' slow calls beside other threads. */
@Timeout(120)
class SlotChangesIT {
  private final Rig rig = new Rig(Map.of("gantry.pool.limit", "1M"));
  private final CompletableFuture<Void> hold = new CompletableFuture<>();

  @AfterEach
  void nothingWasMisused() {
    hold.complete(null);
    assertEquals(List.of(), rig.gpu.misuses());
  }

  @Test
  void anUpdateWaitsForAHostFunctionThatUsesTheDevice() throws Exception {
    WorkQueue queue = rig.newQueue(Priority.NORMAL);
    WorkQueue other = rig.newQueue(Priority.NORMAL);
    AtomicBoolean ran = new AtomicBoolean();
    queue.callHost(
        () -> {
          hold.join();
          rig.slot(0).inside(_ -> other.callHost(() -> ran.set(true)));
        });
    Rig.Task<Object> update = Rig.start(rig::update).awaitBlocked();
    hold.complete(null);
    update.get();
    assertTrue(ran.get());
    assertEquals(0, rig.gpu.openStreams());
    queue.submit(rig.gpu.busyUntil(() -> true));
    queue.finish();
  }

  @Test
  void whileQueuesRunDryNewSubmissionsWaitAndOtherCallsDoNot() throws Exception {
    WorkQueue queue = rig.newQueue(Priority.NORMAL);
    queue.submit(rig.gpu.busyUntil(hold::isDone));
    Rig.Task<Object> update = Rig.start(rig::update).awaitBlocked();
    Rig.Task<Object> submission =
        Rig.start(() -> queue.submit(rig.gpu.busyUntil(() -> true))).awaitBlocked();
    assertFalse(queue.isIdle());
    hold.complete(null);
    update.get();
    submission.get();
  }

  @Test
  void aCallThatIsInsideMayEnterAgainAndEnterAnotherDevice() throws Exception {
    Rig.Task<Object> call =
        Rig.start(
                () ->
                    rig.slot(0)
                        .inside(
                            _ -> {
                              hold.join();
                              rig.slot(0).inside(_ -> rig.slot(1).inside(_ -> {}));
                            }))
            .awaitBlocked();
    Rig.Task<Object> update = Rig.start(rig::update).awaitBlocked();
    hold.complete(null);
    call.get();
    update.get();
  }

  @Test
  void aForcedStopThatMeetsARemovalLeavesNoSlotHanging() throws Exception {
    WorkQueue held = rig.newQueue(Priority.NORMAL);
    Rig.Task<Object> call = Rig.start(() -> rig.slot(0).inside(_ -> hold.join())).awaitBlocked();
    Rig.Task<OffloadException> removal =
        Rig.ask(
                () ->
                    assertThrows(
                        OffloadException.class, () -> rig.registry.changes().remove(rig.bundle)))
            .awaitBlocked();
    Rig.Task<Object> stop = Rig.start(() -> rig.registry.removeDriver(rig.driver)).awaitBlocked();
    hold.complete(null);
    call.get();
    assertTrue(removal.get().getMessage().endsWith("holds 1 queue"));
    stop.get();
    for (DeviceSlot slot : rig.registry.slots()) {
      assertTrue(slot.isLost());
      assertEquals(
          ErrorCode.INVALID_DEVICE, assertThrows(OffloadException.class, slot::enter).code());
    }
    rig.install();
    rig.slot(1).inside(_ -> {});
    assertThrows(OffloadException.class, held::finish);
  }

  @Test
  void aDriverThatIsListingItsDevicesHoldsUpNoOtherDriver() throws Exception {
    rig.gpu.inSlowCalls = hold::join;
    Rig.Task<List<DeviceSlot>> listing = Rig.ask(rig.registry::slots).awaitBlocked();
    Driver other = new ScriptedGpu().newDriver();
    rig.registry.addDriver(other, Map.of(Driver.NAME, "other"));
    rig.registry.setMetered(true);
    rig.registry.removeDriver(other);
    hold.complete(null);
    assertEquals(2, listing.get().size());
  }

  @Test
  void aDriversSlowAllocationOrFreeHoldsUpNoOtherUserOfThePool() throws Exception {
    OpenDevice device = rig.slot(0).enter();
    try {
      MemoryPool pool = device.pool(MemoryKind.DEVICE);
      long small = pool.allocate(64);
      long large = pool.allocate(2 << 20);
      rig.gpu.inSlowCalls = hold::join;
      Rig.Task<Object> freeing = Rig.start(() -> pool.release(large, 2 << 20)).awaitBlocked();
      Rig.Task<Long> allocating = Rig.ask(() -> pool.allocate(4 << 20)).awaitBlocked();
      pool.release(small, 64);
      assertEquals(small, pool.allocate(64));
      hold.complete(null);
      freeing.get();
      allocating.get();
      assertEquals(64 + (4 << 20), pool.use().usedBytes());
    } finally {
      rig.slot(0).leave();
    }
  }
}
