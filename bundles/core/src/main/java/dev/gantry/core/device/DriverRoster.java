package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.config.DeclaringBundles;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.Topic;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The drivers that are present, and the slots of their devices. A driver is asked for its devices
 * only when somebody wants them, and under none of this class's locks, as that can take seconds.
 */
public final class DriverRoster {
  private static final String POOL_LIMIT = "GANTRY_POOL_LIMIT";
  private static final int DEFAULT_POOL_SHARE = 16;

  /** A driver, with the reason if it offers no devices. */
  public record DriverStatus(String name, long bundleId, @Nullable OffloadException failure) {}

  /** Held while a slot is made or changes its state, so one such change happens at a time. */
  final ReentrantLock changeLock = new ReentrantLock();

  private final Settings settings;
  private final Log log;
  private final RpcRegistry rpc;
  private final DeclaringBundles bundles;
  private final ImageFormats formats;

  /** By falling ranking, which is the order of their devices. Changed under this. */
  private final List<DriverMember> members = new CopyOnWriteArrayList<>();

  // Changed under this.
  private final List<DeviceSlot> slots = new CopyOnWriteArrayList<>();
  private boolean metered;

  public DriverRoster(Settings settings, Log log, RpcRegistry rpc, DeclaringBundles bundles) {
    this.settings = settings;
    this.log = log;
    this.rpc = rpc;
    this.bundles = bundles;
    formats = new ImageFormats(bundles, this);
  }

  public ImageFormats formats() {
    return formats;
  }

  /** Tells whether a driver, or a bundle that has not started, names a triple among its targets. */
  public boolean isClaimed(String triple) {
    return members.stream().anyMatch(member -> member.targets.names(triple))
        || bundles.claim(triple);
  }

  /** Adds a driver service, with its properties. */
  public void add(Driver driver, Map<String, Object> properties) {
    insert(new DriverMember(driver, properties, bundles));
    refillVacantSlots();
  }

  /**
   * Returns every slot so far, vacant ones too, in the order of their numbers.
   *
   * @param triples null to ask all drivers first, and otherwise only those that may run one of
   *     these
   */
  public List<DeviceSlot> slots(@Nullable Collection<String> triples) {
    for (DriverMember member : members) {
      if (isDueForListing(member) && (triples == null || member.mayRun(triples))) {
        list(member);
      }
    }
    return List.copyOf(slots);
  }

  /** Returns the slots without asking any driver. */
  public List<DeviceSlot> slotsSoFar() {
    return List.copyOf(slots);
  }

  /** Returns the drivers that have been asked for their devices. */
  public List<DriverStatus> drivers() {
    List<DriverStatus> drivers = new ArrayList<>();
    for (DriverMember member : members) {
      if (member.listed) {
        drivers.add(new DriverStatus(member.name, member.bundleId, member.failure));
      }
    }
    return drivers;
  }

  /** Warns once of each driver that has no devices because of a mistyped setting. */
  public void warnOfBadSettings() {
    for (DriverMember member : members) {
      OffloadException mistake = member.badSetting();
      if (mistake != null && !member.warnedOf.getAndSet(true)) {
        log.warning("the " + member.name + " driver has no devices: " + mistake.getMessage());
      }
    }
  }

  public void throwBadSetting() {
    for (DriverMember member : members) {
      OffloadException mistake = member.badSetting();
      if (mistake != null) {
        throw mistake;
      }
    }
  }

  /** Starts or stops counting the work of every device, those still to come included. */
  public synchronized void setMetered(boolean wanted) {
    metered = wanted;
    slots.forEach(slot -> slot.setMetered(wanted));
  }

  /** Tells the drivers that a native program ends. It takes no lock, as any thread may hold one. */
  public void programEnds() {
    for (DriverMember member : members) {
      try {
        member.driver.programEnds();
      } catch (RuntimeException | LinkageError failure) {
        log.error(OffloadException.from(failure).within("the " + member.name + " driver"));
      }
    }
  }

  List<DriverMember> members(Predicate<DriverMember> wanted) {
    return members.stream().filter(wanted).toList();
  }

  /** Drops a driver whose slots are vacant or have been handed on. */
  synchronized void forget(DriverMember member) {
    members.remove(member);
  }

  /** Records that a new version has taken over a driver's slots. It may have more devices too. */
  void succeed(DriverMember member, DriverMember successor) {
    successor.slots.addAll(member.slots);
    member.slots.forEach(slot -> slot.setDriverBundleId(successor.bundleId));
    if (member.listed) {
      giveSlots(successor, successor.devices());
    }
    takePlace(member, successor);
  }

  /** Returns the latest of the other versions of a driver that wait, or null. */
  @Nullable DriverMember standbyFor(DriverMember member) {
    DriverMember latest = null;
    for (DriverMember other : members) {
      if (other.name.equals(member.name)
          && !other.equals(member)
          && !other.isDismissed()
          && (isLater(other, member) || isLater(member, other))
          && (latest == null || isLater(other, latest))) {
        latest = other;
      }
    }
    return latest;
  }

  /** Tells whether a driver is the first of its name, which has the devices. */
  boolean isInCharge(DriverMember member) {
    for (DriverMember other : members) {
      if (other.name.equals(member.name)) {
        return other.equals(member);
      }
    }
    return false;
  }

  boolean isLater(DriverMember member, DriverMember other) {
    return bundles.isLaterVersion(member.bundleId, other.bundleId);
  }

  Log log() {
    return log;
  }

  /** A program that has the numbers of these slots will not ask for the list again. */
  void refillVacantSlots() {
    for (DeviceSlot slot : slots) {
      if (slot.isVacant()) {
        slots(null);
        return;
      }
    }
  }

  private synchronized void insert(DriverMember added) {
    int place = members.size();
    while (place > 0
        && members.get(place - 1).ranking < added.ranking
        && !members.get(place - 1).name.equals(added.name)) {
      place--;
    }
    members.add(place, added);
  }

  private boolean isDueForListing(DriverMember member) {
    return !member.listed && isInCharge(member);
  }

  /** Other versions may be waiting, and must not come first. */
  private synchronized void takePlace(DriverMember member, DriverMember successor) {
    if (isInCharge(member)) {
      int place = members.indexOf(member);
      members.set(place, successor);
      members.remove(members.lastIndexOf(successor));
    } else {
      members.remove(member);
    }
  }

  private void list(DriverMember member) {
    List<DeviceInfo> devices = member.devices();
    changeLock.lock();
    try {
      if (isDueForListing(member) && !member.isDismissed()) {
        giveSlots(member, devices);
      }
    } finally {
      changeLock.unlock();
    }
  }

  private void giveSlots(DriverMember member, List<DeviceInfo> devices) {
    long poolLimit = settings.size(POOL_LIMIT, -1);
    for (DeviceInfo info : devices) {
      DeviceSlot slot = slotOf(member.name, info.uid());
      if (slot == null) {
        long limit = poolLimit >= 0 ? poolLimit : info.memoryBytes() / DEFAULT_POOL_SHARE;
        member.slots.add(addSlot(member, info, limit));
      } else if (slot.isVacant()) {
        slot.setDriverBundleId(member.bundleId);
        slot.changes.refill(member.driver);
        member.slots.add(slot);
      }
    }
    member.listed = true;
    if (log.shows(Topic.INIT)) {
      log.trace(
          Topic.INIT, "the " + member.name + " driver offers " + member.slots.size() + " devices");
    }
  }

  private synchronized DeviceSlot addSlot(DriverMember member, DeviceInfo info, long limitBytes) {
    DeviceSlot slot = new DeviceSlot(slots.size(), member, info, limitBytes, log, rpc, formats);
    slot.setMetered(metered);
    slots.add(slot);
    return slot;
  }

  private @Nullable DeviceSlot slotOf(String driverName, String uid) {
    for (DeviceSlot slot : slots) {
      if (slot.driverName().equals(driverName) && slot.info().uid().equals(uid)) {
        return slot;
      }
    }
    return null;
  }
}
