package dev.gantry.core;

import dev.gantry.spi.DeviceInfo;
import dev.gantry.spi.Driver;
import dev.gantry.spi.OffloadException;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Finds the drivers and gives each of their devices a slot. */
@Component(service = DeviceRegistry.class, immediate = true, configurationPid = "dev.gantry")
public final class DeviceRegistry {
  private static final String POOL_LIMIT = "GANTRY_POOL_LIMIT";
  private static final int DEFAULT_POOL_SHARE = 16;

  /** A driver, with the reason if it offers no devices. */
  public record DriverStatus(String name, @Nullable OffloadException failure) {}

  /** A driver is asked for its devices only when somebody wants them. */
  private static final class Member {
    final String name;
    final Driver driver;
    final List<DeviceSlot> slots = new ArrayList<>();
    boolean listed;
    @Nullable OffloadException failure;

    Member(String name, Driver driver) {
      this.name = name;
      this.driver = driver;
    }
  }

  private final Settings settings;
  private final Log log;

  // Guarded by this, which is not held while a slot drains.
  private final List<Member> members = new ArrayList<>();
  private final List<DeviceSlot> slots = new ArrayList<>();

  @Activate
  public DeviceRegistry(Map<String, Object> configuration) {
    settings = Settings.of(configuration);
    log = new Log(settings);
  }

  public Settings settings() {
    return settings;
  }

  public Log log() {
    return log;
  }

  /** Returns every slot so far, lost ones too, in the order of their numbers. */
  public synchronized List<DeviceSlot> slots() {
    listNewDrivers();
    return List.copyOf(slots);
  }

  public synchronized List<DriverStatus> drivers() {
    listNewDrivers();
    List<DriverStatus> drivers = new ArrayList<>();
    for (Member member : members) {
      drivers.add(new DriverStatus(member.name, member.failure));
    }
    return drivers;
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  public synchronized void addDriver(Driver driver, Map<String, Object> properties) {
    Object name = properties.get(Driver.NAME);
    members.add(new Member(name != null ? name.toString() : driver.getClass().getName(), driver));
  }

  public void removeDriver(Driver driver) {
    for (DeviceSlot slot : forget(driver)) {
      slot.lose();
    }
  }

  private synchronized List<DeviceSlot> forget(Driver driver) {
    for (Member member : members) {
      if (member.driver.equals(driver)) {
        members.remove(member);
        return member.slots;
      }
    }
    return List.of();
  }

  private void listNewDrivers() {
    long poolLimit = settings.size(POOL_LIMIT, -1);
    for (Member member : members) {
      if (member.listed) {
        continue;
      }
      member.listed = true;
      try {
        for (DeviceInfo info : member.driver.devices()) {
          long limit = poolLimit >= 0 ? poolLimit : info.memoryBytes() / DEFAULT_POOL_SHARE;
          DeviceSlot slot =
              new DeviceSlot(slots.size(), member.name, member.driver, info, limit, log);
          slots.add(slot);
          member.slots.add(slot);
        }
      } catch (RuntimeException | LinkageError failure) {
        member.failure = OffloadException.from(failure);
      }
      if (log.shows(Topic.INIT)) {
        log.trace(
            Topic.INIT,
            "the " + member.name + " driver offers " + member.slots.size() + " devices");
      }
    }
  }
}
