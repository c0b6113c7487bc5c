package dev.gantry.api.service;

import dev.gantry.MemoryKind;
import dev.gantry.core.DeviceSlot;
import dev.gantry.core.Ledger;

/** The bundle that a view is for. */
record Owner(Ledger ledger, long bundleId, String name) {
  /**
   * Counts a buffer against its quota, and returns what undoes that. Pinned memory is the host's.
   */
  Runnable charge(DeviceSlot slot, MemoryKind kind, long sizeBytes) {
    return kind == MemoryKind.PINNED || sizeBytes <= 0
        ? () -> {}
        : ledger.charge(bundleId, name, slot, sizeBytes);
  }
}
