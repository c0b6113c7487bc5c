package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.events.Events;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.ComponentServiceObjects;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Finds the drivers and gives each of their devices a slot. */
@Component(service = DeviceRegistry.class, immediate = true)
public final class DeviceRegistry {
  private static final String POOL_LIMIT = "GANTRY_POOL_LIMIT";
  private static final int DEFAULT_POOL_SHARE = 16;

  /** A driver, with the reason if it offers no devices. */
  public record DriverStatus(String name, @Nullable OffloadException failure) {}

  private final Settings settings;
  private final Log log;
  private final Ledger ledger;
  private final PendingWork pendingWork = new PendingWork();
  private final CallServing callServing = new CallServing(this);
  private final Events events = new Events();
  private final DriverChanges changes = new DriverChanges(this);

  private volatile @Nullable Demand demand;
  private volatile @Nullable Thread endingThread;

  /** By falling ranking, which is the order of their devices. Changed under this. */
  private final List<DriverMember> members = new CopyOnWriteArrayList<>();

  // Guarded by this, which is not held while a slot drains.

  private final List<DeviceSlot> slots = new ArrayList<>();
  private boolean metered;

  @Activate
  public DeviceRegistry(@Reference RuntimeSettings configuration) {
    settings = configuration.settings();
    log = configuration.log();
    ledger = new Ledger(settings);
  }

  public void setDemand(Demand launcher) {
    demand = launcher;
  }

  /** See {@link Demand#need}. */
  public void need(String what) {
    Demand launcher = demand;
    if (launcher != null) {
      launcher.need(what);
    }
  }

  public Ledger ledger() {
    return ledger;
  }

  /** Starts or stops counting the work of every device, those still to come included. */
  public synchronized void setMetered(boolean wanted) {
    metered = wanted;
    slots.forEach(slot -> slot.setMetered(wanted));
  }

  public Settings settings() {
    return settings;
  }

  PendingWork pendingWork() {
    return pendingWork;
  }

  public DriverChanges changes() {
    return changes;
  }

  public CallServing callServing() {
    return callServing;
  }

  public Events events() {
    return events;
  }

  public Log log() {
    return log;
  }

  /** Returns every slot so far, vacant ones too, in the order of their numbers. */
  public List<DeviceSlot> slots() {
    need(Demand.DRIVER);
    List<DeviceSlot> all = listed(null);
    // Other drivers' devices would hide a mistyped setting.
    for (DriverMember member : members) {
      OffloadException mistake = member.badSetting();
      if (mistake != null && !member.warnedOf.getAndSet(true)) {
        log.warning("the " + member.name + " driver has no devices: " + mistake.getMessage());
      }
    }
    return all;
  }

  /**
   * Likewise for a program with code for these LLVM triples, or for any device if there are none.
   * It starts no driver that has said that it runs none of them, and throws a driver's bad setting.
   */
  public List<DeviceSlot> slotsFor(Collection<String> triples) {
    if (triples.isEmpty()) {
      need(Demand.DRIVER);
    }
    for (String triple : triples) {
      need(Demand.DRIVER.concat(triple));
    }
    List<DeviceSlot> found = listed(triples.isEmpty() ? null : triples);
    for (DriverMember member : members) {
      OffloadException mistake = member.badSetting();
      if (mistake != null) {
        throw mistake;
      }
    }
    return found;
  }

  public List<DriverStatus> drivers() {
    slots();
    List<DriverStatus> drivers = new ArrayList<>();
    for (DriverMember member : members) {
      if (member.listed) {
        drivers.add(new DriverStatus(member.name, member.failure));
      }
    }
    return drivers;
  }

  /**
   * Tells the tools and then the drivers that a native program ends, and returns whether a tool
   * wants it to fail. It does not take this registry's lock, as any thread may hold that.
   */
  public boolean endProgram() {
    endingThread = Thread.currentThread();
    boolean failed = events.end();
    Demand launcher = demand;
    if (launcher != null) {
      launcher.programEnds();
    }
    for (DriverMember member : members) {
      try {
        member.driver.programEnds();
      } catch (RuntimeException | LinkageError failure) {
        log.error(OffloadException.from(failure).within("the " + member.name + " driver"));
      }
    }
    return failed;
  }

  /** If so, a failure is most likely the end's doing, and nothing to report. */
  public boolean isEndedByAnotherThread() {
    Thread ending = endingThread;
    return ending != null && !ending.equals(Thread.currentThread());
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  public synchronized void addDriver(Driver driver, Map<String, Object> properties) {
    DriverMember added = new DriverMember(driver, properties);
    int place = members.size();
    while (place > 0
        && members.get(place - 1).ranking < added.ranking
        && !members.get(place - 1).name.equals(added.name)) {
      place--;
    }
    members.add(place, added);
    refillVacantSlots();
  }

  public void removeDriver(Driver driver) {
    for (DeviceSlot slot : forget(driver)) {
      slot.lose();
    }
    refillVacantSlots();
  }

  @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
  public void setCallServer(ComponentServiceObjects<CallServer> server) {
    callServing.offer(server);
  }

  public void unsetCallServer(ComponentServiceObjects<CallServer> server) {
    callServing.withdraw(server);
  }

  synchronized List<DriverMember> membersOf(long bundleId) {
    return members.stream().filter(member -> member.bundleId == bundleId).toList();
  }

  /** Drops a driver, and returns its slots. */
  synchronized List<DeviceSlot> forget(Driver driver) {
    for (DriverMember member : members) {
      if (member.driver.equals(driver)) {
        members.remove(member);
        return member.slots;
      }
    }
    return List.of();
  }

  /** Records that a new version has taken over a driver's slots. It may have more devices too. */
  synchronized void succeed(DriverMember member, DriverMember successor) {
    successor.slots.addAll(forget(member.driver));
    if (member.listed) {
      list(successor);
    }
  }

  /** A program that has the numbers of these slots will not ask for the list again. */
  private synchronized void refillVacantSlots() {
    for (DeviceSlot slot : slots) {
      if (slot.isVacant()) {
        listNewDrivers(null);
        return;
      }
    }
  }

  private synchronized List<DeviceSlot> listed(@Nullable Collection<String> triples) {
    listNewDrivers(triples);
    return List.copyOf(slots);
  }

  /** Of several drivers with one name, the first has the devices. */
  private void listNewDrivers(@Nullable Collection<String> triples) {
    Set<String> names = new HashSet<>();
    for (DriverMember member : members) {
      if (names.add(member.name) && !member.listed && (triples == null || member.mayRun(triples))) {
        list(member);
      }
    }
  }

  private void list(DriverMember member) {
    long poolLimit = settings.size(POOL_LIMIT, -1);
    member.listed = true;
    for (DeviceInfo info : member.probe()) {
      DeviceSlot slot = slotOf(member.name, info.uid());
      if (slot == null) {
        long limit = poolLimit >= 0 ? poolLimit : info.memoryBytes() / DEFAULT_POOL_SHARE;
        slot = new DeviceSlot(slots.size(), member.name, member.driver, info, limit, this);
        slot.setMetered(metered);
        slots.add(slot);
      } else if (slot.isVacant()) {
        slot.refill(member.driver);
      } else {
        continue;
      }
      member.slots.add(slot);
    }
    if (log.shows(Topic.INIT)) {
      log.trace(
          Topic.INIT, "the " + member.name + " driver offers " + member.slots.size() + " devices");
    }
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
