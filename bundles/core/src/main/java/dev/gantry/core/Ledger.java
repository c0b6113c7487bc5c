package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How much of each device's memory each bundle has, and may have. */
public final class Ledger {
  /**
   * One bundle's memory on one device.
   *
   * @param quotaBytes {@link Long#MAX_VALUE} if there is no limit
   */
  public record Holding(String owner, DeviceSlot slot, long buffers, long bytes, long quotaBytes) {}

  private record Key(long bundleId, DeviceSlot slot) {}

  private final Settings settings;

  // Guarded by this.
  private final Map<Key, Holding> holdings = new HashMap<>();
  private @Nullable Quotas quotas;

  Ledger(Settings settings) {
    this.settings = settings;
  }

  /** Counts a buffer, or throws if it would exceed the quota. Returns what undoes it. */
  public synchronized Runnable charge(
      long bundleId, String owner, DeviceSlot slot, long sizeBytes) {
    Key key = new Key(bundleId, slot);
    Holding before = holdings.get(key);
    long heldBytes = before == null ? 0 : before.bytes();
    long quotaBytes = quotas().of(owner);
    if (quotaBytes != Quotas.NO_LIMIT && sizeBytes > quotaBytes - heldBytes) {
      throw slot.counting(
          new OffloadException(
              ErrorCode.OUT_OF_RESOURCES,
              "%s cannot have %d more bytes on %s: it has %d, and its quota is %d (%s)"
                  .formatted(
                      owner, sizeBytes, slot.info().uid(), heldBytes, quotaBytes, Quotas.SETTING)));
    }
    add(key, owner, 1, sizeBytes);
    return () -> add(key, owner, -1, -sizeBytes);
  }

  public synchronized List<Holding> holdings() {
    Quotas current = quotas();
    return holdings.values().stream()
        .map(
            each ->
                new Holding(
                    each.owner(),
                    each.slot(),
                    each.buffers(),
                    each.bytes(),
                    current.of(each.owner())))
        .toList();
  }

  private synchronized void add(Key key, String owner, int buffers, long bytes) {
    Holding before = holdings.getOrDefault(key, new Holding(owner, key.slot(), 0, 0, 0));
    if (before.buffers() + buffers == 0) {
      holdings.remove(key);
    } else {
      holdings.put(
          key,
          new Holding(owner, key.slot(), before.buffers() + buffers, before.bytes() + bytes, 0));
    }
  }

  private Quotas quotas() {
    if (quotas == null || !quotas.text().equals(settings.text(Quotas.SETTING).orElse(""))) {
      quotas = Quotas.read(settings);
    }
    return quotas;
  }
}
