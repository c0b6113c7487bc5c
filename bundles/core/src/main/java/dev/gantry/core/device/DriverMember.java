package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.config.DeclaringBundles;
import dev.gantry.core.config.Targets;
import dev.gantry.spi.Driver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;

/** A driver service, with the slots that it has. */
final class DriverMember {
  /** The service property of a driver that liboffload has an {@code ol_platform_backend_t} for. */
  private static final String BACKEND = "gantry.driver.backend";

  final String name;
  final long bundleId;
  final int ranking;
  final int backend;
  final Targets targets;
  final Driver driver;
  final Map<String, Object> properties;

  /** Guarded by the roster's change lock. */
  final List<DeviceSlot> slots = new ArrayList<>();

  /** Whether it has been asked, and owns the slots of its name. A second version waits unlisted. */
  volatile boolean listed;

  volatile @Nullable OffloadException failure;
  final AtomicBoolean warnedOf = new AtomicBoolean();

  /** Whether it has tried to take over from an earlier version. A try holds up all users. */
  final AtomicBoolean hasTried = new AtomicBoolean();

  // Written under this, which only those wait for who need this very driver.
  private @Nullable List<DeviceInfo> devices;
  private volatile boolean dismissed;

  DriverMember(Driver driver, Map<String, Object> properties, DeclaringBundles bundles) {
    this.properties = properties;
    this.driver = driver;
    name = properties.getOrDefault(Driver.NAME, driver.getClass().getName()).toString();
    bundleId = (Long) properties.getOrDefault(Constants.SERVICE_BUNDLEID, -1L);
    ranking = properties.get(Constants.SERVICE_RANKING) instanceof Integer given ? given : 0;
    backend = properties.get(BACKEND) instanceof Integer given ? given : 0;
    Object stated = properties.get(Driver.TARGETS);
    targets = stated != null ? Targets.parse(stated.toString()) : bundles.targetsOf(bundleId);
  }

  /** Tells whether it could have a device for one of these triples. */
  boolean mayRun(Collection<String> triples) {
    for (String triple : triples) {
      if (targets.allows(triple)) {
        return true;
      }
    }
    return false;
  }

  /** Returns its failure, if that is the user's to correct. */
  @Nullable OffloadException badSetting() {
    OffloadException cause = failure;
    return cause != null && cause.code() == ErrorCode.INVALID_VALUE ? cause : null;
  }

  /** Returns its devices, or none, with the reason in {@link #failure}. It is asked only once. */
  synchronized List<DeviceInfo> devices() {
    if (devices == null) {
      try {
        devices = dismissed ? List.of() : List.copyOf(driver.devices());
      } catch (RuntimeException | LinkageError thrown) {
        failure = OffloadException.from(thrown);
        devices = List.of();
      }
    }
    return devices;
  }

  /** Returns once the driver is not being asked for its devices, and never will be. */
  synchronized void dismiss() {
    dismissed = true;
  }

  boolean isDismissed() {
    return dismissed;
  }
}
