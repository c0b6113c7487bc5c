package dev.gantry.core.device;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.config.Quotas;
import dev.gantry.spi.Settings;
import java.time.Duration;
import java.util.ArrayList;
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

  /** What one buffer counts against a quota. It counts until its memory is free. */
  public final class Charge {
    private final Key key;
    private final Account account;
    private final long sizeBytes;
    private boolean closed;

    private Charge(Key key, Account account, long sizeBytes) {
      this.key = key;
      this.account = account;
      this.sizeBytes = sizeBytes;
    }

    /** Notes that the buffer is closed, and will be freed when the work that uses it is over. */
    public void close() {
      synchronized (Ledger.this) {
        closed = true;
        account.closedBytes += sizeBytes;
      }
    }

    public void refund() {
      synchronized (Ledger.this) {
        account.closedBytes -= closed ? sizeBytes : 0;
        account.bytes -= sizeBytes;
        if (--account.buffers == 0) {
          accounts.remove(key);
        }
      }
    }
  }

  private record Key(long bundleId, DeviceSlot slot) {}

  private static final class Account {
    final String owner;
    long buffers;
    long bytes;

    /** The part of the bytes that is in closed buffers. */
    long closedBytes;

    Account(String owner) {
      this.owner = owner;
    }
  }

  /**
   * A program that has closed a buffer expects to have the room again, so it may wait this long.
   */
  private static final Duration CLOSED_WAIT = Duration.ofSeconds(2);

  private final Settings settings;

  // Guarded by this.
  private final Map<Key, Account> accounts = new HashMap<>();
  private @Nullable Quotas quotas;

  public Ledger(Settings settings) {
    this.settings = settings;
  }

  /**
   * Counts a buffer, or throws if it would exceed the quota. If only the bundle's closed buffers
   * are in the way, it first waits a little for the work that still uses them.
   */
  public Charge charge(long bundleId, String owner, DeviceSlot slot, long sizeBytes) {
    Deadline deadline = Deadline.after(CLOSED_WAIT);
    for (int attempt = 0; ; attempt = Backoff.pause(attempt)) {
      boolean mayWait = !deadline.hasPassed();
      slot.reclaim();
      Charge charge = tryCharge(new Key(bundleId, slot), owner, sizeBytes, mayWait);
      if (charge != null) {
        return charge;
      }
    }
  }

  public List<Holding> holdings() {
    slotsInUse().forEach(DeviceSlot::reclaim);
    synchronized (this) {
      List<Holding> all = new ArrayList<>();
      accounts.forEach(
          (key, each) ->
              all.add(
                  new Holding(
                      each.owner, key.slot(), each.buffers, each.bytes, quotas().of(each.owner))));
      return all;
    }
  }

  private synchronized List<DeviceSlot> slotsInUse() {
    return accounts.keySet().stream().map(Key::slot).distinct().toList();
  }

  /** Returns null if waiting may help. */
  private synchronized @Nullable Charge tryCharge(
      Key key, String owner, long sizeBytes, boolean mayWait) {
    Account account = accounts.getOrDefault(key, new Account(owner));
    long quotaBytes = quotas().of(owner);
    if (quotaBytes == Quotas.NO_LIMIT || sizeBytes <= quotaBytes - account.bytes) {
      account.buffers++;
      account.bytes += sizeBytes;
      accounts.put(key, account);
      return new Charge(key, account, sizeBytes);
    }
    if (mayWait && sizeBytes <= quotaBytes - account.bytes + account.closedBytes) {
      return null;
    }
    String refusal =
        "%s cannot have %d more bytes on %s: it has %d, and its quota is %d (%s)"
            .formatted(
                owner,
                sizeBytes,
                key.slot().info().uid(),
                account.bytes,
                quotaBytes,
                Quotas.SETTING);
    String closed =
        account.closedBytes == 0
            ? ""
            : "; " + account.closedBytes + " are in closed buffers that queued work still uses";
    throw key.slot().counting(new OffloadException(ErrorCode.OUT_OF_RESOURCES, refusal + closed));
  }

  private Quotas quotas() {
    if (quotas == null || !quotas.text().equals(settings.text(Quotas.SETTING).orElse(""))) {
      quotas = Quotas.read(settings);
    }
    return quotas;
  }
}
