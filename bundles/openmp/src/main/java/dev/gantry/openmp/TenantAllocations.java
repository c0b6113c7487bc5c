package dev.gantry.openmp;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.tenant.Tenant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What one bundle's program has allocated by routines. It counts against the quota, and goes with
 * the program.
 */
final class TenantAllocations {
  private record Place(DeviceSlot slot, long address) {}

  private record Held(OpenDevice device, Ledger.Charge charge, Runnable letGo) {}

  private final Tenant tenant;
  private final Map<Place, Held> held = new ConcurrentHashMap<>();

  TenantAllocations(Tenant tenant) {
    this.tenant = tenant;
  }

  /** The caller is inside the gate. */
  long allocate(DeviceSlot slot, OpenDevice device, MemoryKind kind, long sizeBytes) {
    Ledger.Charge charge = tenant.charge(slot, kind, Math.max(0, sizeBytes));
    try {
      long address = device.allocations().allocate(kind, sizeBytes);
      Held lost = held.put(new Place(slot, address), new Held(device, charge, device.holdMemory()));
      if (lost != null) {
        settle(lost);
      }
      return address;
    } catch (OffloadException refused) {
      charge.refund();
      throw refused;
    }
  }

  /** Returns false, and changes nothing, for an address that is not its own. */
  boolean free(DeviceSlot slot, long address) {
    Held allocation = held.remove(new Place(slot, address));
    if (allocation != null) {
      try {
        slot.ifStillOpen(
            allocation.device(), () -> allocation.device().allocations().free(address));
      } finally {
        settle(allocation);
      }
    }
    return allocation != null;
  }

  boolean has(DeviceSlot slot, long address) {
    return held.containsKey(new Place(slot, address));
  }

  void freeAll() {
    Releases.each(held.keySet(), place -> free(place.slot(), place.address()));
  }

  private static void settle(Held allocation) {
    Releases.all(allocation.charge()::refund, allocation.letGo());
  }
}
