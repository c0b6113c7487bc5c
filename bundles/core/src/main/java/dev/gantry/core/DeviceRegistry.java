package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.DriverChanges;
import dev.gantry.core.device.DriverRoster;
import dev.gantry.core.device.ImageFormats;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.Worker;
import dev.gantry.core.events.Events;
import dev.gantry.core.observe.Log;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.core.tenant.Tenants;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.ComponentServiceObjects;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** The component that finds the drivers, and from which the front ends get the parts of core. */
@Component(service = DeviceRegistry.class, immediate = true)
public final class DeviceRegistry {
  private final Settings settings;
  private final Log log;
  private final Ledger ledger;
  private final RpcRegistry rpc;
  private final DriverRoster roster;
  private final DriverChanges changes;
  private final Tenants tenants;
  private final Events events = new Events();

  private volatile @Nullable Demand demand;
  private volatile Worker.@Nullable Starter workers;
  private volatile @Nullable Thread endingThread;

  @Activate
  public DeviceRegistry(@Reference RuntimeSettings configuration) {
    settings = configuration.settings();
    log = configuration.log();
    ledger = new Ledger(configuration.limits());
    rpc = new RpcRegistry(() -> need(Demand.RPC));
    roster = new DriverRoster(settings, log, rpc, configuration.bundles());
    changes = new DriverChanges(roster);
    tenants = new Tenants(configuration, ledger, events, roster, this::workers);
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

  public Tenants tenants() {
    return tenants;
  }

  public Settings settings() {
    return settings;
  }

  public DriverChanges changes() {
    return changes;
  }

  public RpcRegistry rpc() {
    return rpc;
  }

  public Events events() {
    return events;
  }

  public Log log() {
    return log;
  }

  /** Starts or stops counting the work of every device, those still to come included. */
  public void setMetered(boolean wanted) {
    roster.setMetered(wanted);
    tenants.watchAll(wanted);
  }

  /** Returns every slot so far, vacant ones too, in the order of their numbers. */
  public List<DeviceSlot> slots() {
    need(Demand.DRIVER);
    List<DeviceSlot> all = roster.slots(null);
    // Other drivers' devices would hide a mistyped setting.
    roster.warnOfBadSettings();
    List<DeviceSlot> listed = new ArrayList<>();
    for (DeviceSlot slot : all) {
      if (!slot.standsInForHost()) {
        listed.add(slot);
      }
    }
    return listed;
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
    List<DeviceSlot> found = roster.slots(triples.isEmpty() ? null : triples);
    roster.throwBadSetting();
    return found;
  }

  /** Tells whether some device of this process has a thread inside its gate for all of a time. */
  public boolean staysInUse(Duration time) {
    return roster.slotsSoFar().stream().anyMatch(slot -> slot.staysInUse(time));
  }

  /** See {@link DriverRoster#isClaimed}. */
  public boolean isClaimed(String triple) {
    return roster.isClaimed(triple);
  }

  public ImageFormats formats() {
    return roster.formats();
  }

  public List<DriverRoster.DriverStatus> drivers() {
    slots();
    return roster.drivers();
  }

  /**
   * Tells the tools and then the drivers that a native program ends, and returns whether a tool
   * wants it to fail.
   */
  public boolean endProgram() {
    endingThread = Thread.currentThread();
    boolean failed = events.end();
    Demand launcher = demand;
    if (launcher != null) {
      launcher.programEnds();
    }
    roster.programEnds();
    return failed;
  }

  /** If so, a failure is most likely the end's doing, and nothing to report. */
  public boolean isEndedByAnotherThread() {
    Thread ending = endingThread;
    return ending != null && !ending.equals(Thread.currentThread());
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  public void addDriver(Driver driver, Map<String, Object> properties) {
    roster.add(driver, properties);
    // A launcher changes its plugins itself, as whole sets.
    if (demand == null) {
      changes.preferLatest();
    }
  }

  public void removeDriver(Driver driver) {
    if (demand == null) {
      changes.fallBackFrom(driver);
    }
    changes.lose(driver);
  }

  @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
  public void setRpcService(ComponentServiceObjects<RpcService> service) {
    rpc.offer(service);
  }

  public void unsetRpcService(ComponentServiceObjects<RpcService> service) {
    rpc.withdraw(service);
  }

  @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
  public void setWorkers(Worker.Starter starter) {
    workers = starter;
  }

  public void unsetWorkers(Worker.Starter starter) {
    if (starter.equals(workers)) {
      workers = null;
    }
  }

  private Worker.Starter workers() {
    need(Demand.ISOLATION);
    Worker.Starter starter = workers;
    if (starter == null) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          "isolation is on, and the bundle gantry-isolation is not running");
    }
    return starter;
  }
}
