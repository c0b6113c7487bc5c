package dev.gantry.api.service;

import dev.gantry.MemoryKind;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import org.jspecify.annotations.Nullable;

/** The bundle that a view is for. */
record Owner(Ledger ledger, long bundleId, String name) {
  /** Counts a buffer against its quota. Returns null for pinned memory, which is the host's. */
  Ledger.@Nullable Charge charge(DeviceSlot slot, MemoryKind kind, long sizeBytes) {
    if (kind == MemoryKind.PINNED || sizeBytes <= 0) {
      slot.reclaim();
      return null;
    }
    return ledger.charge(bundleId, name, slot, sizeBytes);
  }
}
