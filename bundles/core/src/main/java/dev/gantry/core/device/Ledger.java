package dev.gantry.core.device;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.config.Limit;
import dev.gantry.core.config.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How much of each device's memory each bundle has, and may have. */
public final class Ledger {
  /**
   * One bundle's memory on one device.
   *
   * @param bytes of all kinds, pinned too
   * @param quotaBytes {@link Limit#NONE} if there is no limit, and 0 if it cannot be read
   */
  public record Holding(
      String owner, DeviceSlot slot, long buffers, long bytes, long pinnedBytes, long quotaBytes) {}

  /** What one buffer counts against a quota. It counts until its memory is free. */
  public final class Charge {
    private final Account account;
    private final long sizeBytes;
    private final long pinnedBytes;
    private boolean closed;

    private Charge(Account account, long sizeBytes, long pinnedBytes) {
      this.account = account;
      this.sizeBytes = sizeBytes;
      this.pinnedBytes = pinnedBytes;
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
        account.pinnedBytes -= pinnedBytes;
        if (--account.buffers == 0) {
          accounts.remove(account);
        }
      }
    }
  }

  /** Several isolated views of one bundle each have a slot, and so an account, for one device. */
  private static final class Account {
    final long bundleId;
    final String owner;
    final DeviceSlot slot;
    long buffers;
    long bytes;
    long pinnedBytes;

    /** The part of the bytes that is in closed buffers. */
    long closedBytes;

    Account(long bundleId, String owner, DeviceSlot slot) {
      this.bundleId = bundleId;
      this.owner = owner;
      this.slot = slot;
    }
  }

  /**
   * A program that has closed a buffer expects to have the room again, so it may wait this long.
   */
  private static final Duration CLOSED_WAIT = Duration.ofSeconds(2);

  private final Limits limits;

  /** Guarded by this. */
  private final List<Account> accounts = new ArrayList<>();

  public Ledger(Limits limits) {
    this.limits = limits;
  }

  /**
   * Counts a buffer, or throws if it would exceed the quota. If only the bundle's closed buffers
   * are in the way, it first waits a little for the work that still uses them.
   */
  public Charge charge(
      long bundleId, String owner, DeviceSlot slot, MemoryKind kind, long sizeBytes) {
    Deadline deadline = Deadline.after(CLOSED_WAIT);
    for (int attempt = 0; ; attempt = Backoff.pause(attempt)) {
      boolean mayWait = !deadline.hasPassed();
      slot.reclaim();
      Charge charge = tryCharge(bundleId, owner, slot, kind, sizeBytes, mayWait);
      if (charge != null) {
        return charge;
      }
    }
  }

  /** Likewise for a caller that holds a lock: it neither waits nor calls a driver. */
  public Charge chargeAtOnce(long bundleId, String owner, DeviceSlot slot, long sizeBytes) {
    return Objects.requireNonNull(
        tryCharge(bundleId, owner, slot, MemoryKind.DEVICE, sizeBytes, false));
  }

  public List<Holding> holdings() {
    slotsInUse().forEach(DeviceSlot::reclaim);
    synchronized (this) {
      return accounts.stream()
          .map(
              each ->
                  new Holding(
                      each.owner,
                      each.slot.shared(),
                      each.buffers,
                      each.bytes,
                      each.pinnedBytes,
                      limits.quotaOrZero(each.owner)))
          .toList();
    }
  }

  /** Stops counting all that was on a slot whose worker has ended. */
  synchronized void writeOff(DeviceSlot slot) {
    accounts.removeIf(account -> account.slot.equals(slot));
  }

  private synchronized List<DeviceSlot> slotsInUse() {
    return accounts.stream().map(account -> account.slot).distinct().toList();
  }

  /** Returns null if waiting may help. */
  private synchronized @Nullable Charge tryCharge(
      long bundleId,
      String owner,
      DeviceSlot slot,
      MemoryKind kind,
      long sizeBytes,
      boolean mayWait) {
    Account own = null;
    long bytes = 0;
    long closedBytes = 0;
    for (Account account : accounts) {
      if (account.bundleId == bundleId && account.slot.shared().equals(slot.shared())) {
        own = account.slot.equals(slot) ? account : own;
        bytes += account.bytes;
        closedBytes += account.closedBytes;
      }
    }
    long quotaBytes = limits.quotaBytes(owner);
    if (quotaBytes == Limit.NONE || sizeBytes <= quotaBytes - bytes) {
      if (own == null) {
        own = new Account(bundleId, owner, slot);
        accounts.add(own);
      }
      Charge charge = new Charge(own, sizeBytes, kind == MemoryKind.PINNED ? sizeBytes : 0);
      own.buffers++;
      own.bytes += sizeBytes;
      own.pinnedBytes += charge.pinnedBytes;
      return charge;
    }
    if (mayWait && sizeBytes <= quotaBytes - bytes + closedBytes) {
      return null;
    }
    String refusal =
        "%s cannot have %d more bytes on %s: it has %d, and its quota is %d (%s)"
            .formatted(
                owner, sizeBytes, slot.info().uid(), bytes, quotaBytes, Limit.QUOTA.setting());
    String closed =
        closedBytes == 0
            ? ""
            : "; " + closedBytes + " are in closed buffers that queued work still uses";
    throw slot.counting(new OffloadException(ErrorCode.OUT_OF_RESOURCES, refusal + closed));
  }
}
