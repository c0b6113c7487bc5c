package dev.gantry.console;

import dev.gantry.OffloadException;
import dev.gantry.core.config.Limit;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.observe.LongWork;
import dev.gantry.core.tenant.Incident;
import dev.gantry.core.tenant.Tenants;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.felix.hc.api.HealthCheck;
import org.apache.felix.hc.api.Result;
import org.apache.felix.hc.api.ResultLog;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Tells Felix's health checks whether work can be done, and what stands in its way. */
@Component(
    service = {HealthCheck.class, Health.class},
    property = {HealthCheck.NAME + "=Gantry", HealthCheck.TAGS + "=gantry"})
public final class Health implements HealthCheck {
  private static final double NEARLY_FULL = 0.9;

  /** How long a kernel may run, where no limit is set, before the check warns. */
  private static final long USUAL_SECONDS = 60;

  /** How long the check warns of an incident. */
  private static final Duration RECENT = Duration.ofMinutes(5);

  private final Inventory inventory;
  private final RuntimeSettings settings;

  @Activate
  public Health(@Reference Inventory inventory, @Reference RuntimeSettings settings) {
    this.inventory = inventory;
    this.settings = settings;
  }

  @Override
  public Result execute() {
    ResultLog log = new ResultLog();
    List<DeviceReading> devices = inventory.readings();
    for (DeviceReading device : devices) {
      log.add(
          new ResultLog.Entry(
              switch (device.state()) {
                case FAULTED, LOST -> Result.Status.CRITICAL;
                case DRAINING, DRAINED -> Result.Status.WARN;
                case ACTIVE, CLOSED -> Result.Status.OK;
              },
              device.uid()
                  + " is "
                  + device.state().word()
                  + (device.detail().isEmpty() ? "" : ": " + device.detail())));
      if (device.usedBytes() > NEARLY_FULL * device.slot().info().memoryBytes()) {
        log.add(new ResultLog.Entry(Result.Status.WARN, device.uid() + " is nearly full"));
      }
    }
    if (devices.stream().noneMatch(device -> device.state() == DeviceReading.State.ACTIVE)) {
      log.add(
          new ResultLog.Entry(Result.Status.CRITICAL, "no device takes work; see gantry:drivers"));
    }
    settings
        .complaints()
        .forEach(complaint -> log.add(new ResultLog.Entry(Result.Status.WARN, complaint)));
    settings.doubts().forEach(doubt -> log.add(new ResultLog.Entry(Result.Status.WARN, doubt)));
    Tenants tenants = inventory.tenants().registry().tenants();
    tenants.lastingWork().forEach(work -> judge(work).ifPresent(log::add));
    Set<String> named = new HashSet<>();
    for (Incident incident : tenants.incidents()) {
      if (incident.time().plus(RECENT).isAfter(Instant.now()) && named.add(incident.tenant())) {
        log.add(
            new ResultLog.Entry(Result.Status.WARN, incident.tenant() + ": " + incident.message()));
      }
    }
    return new Result(log);
  }

  /** Has a row for each finding that is not in order, or else says that all is. */
  Table table() {
    Result result = execute();
    Stream<ResultLog.Entry> findings =
        StreamSupport.stream(result.spliterator(), false)
            .filter(entry -> entry.getStatus() != Result.Status.OK);
    return Table.of(
        "Health",
        "status,finding",
        result.getStatus() == Result.Status.OK
            ? Stream.of(new ResultLog.Entry(Result.Status.OK, "all is in order"))
            : findings,
        entry -> List.of(entry.getStatus(), entry.getMessage()));
  }

  /** A kernel beyond its limit is one that could not be ended, as it is not isolated. */
  private Optional<ResultLog.Entry> judge(LongWork work) {
    long limit;
    try {
      limit = settings.limits().of(Limit.KERNEL_TIMEOUT, work.owner());
    } catch (OffloadException toldAmongTheDoubts) {
      limit = Limit.UNSET;
    }
    long seconds = TimeUnit.NANOSECONDS.toSeconds(work.nanos());
    String finding = work.owner() + ": " + work.what() + " has run for " + seconds + " s";
    if (limit == Limit.UNSET) {
      return Optional.of(new ResultLog.Entry(Result.Status.WARN, finding))
          .filter(_ -> seconds >= USUAL_SECONDS);
    }
    return seconds <= limit
        ? Optional.empty()
        : Optional.of(
            new ResultLog.Entry(
                Result.Status.CRITICAL,
                finding
                    + ", beyond "
                    + Limit.KERNEL_TIMEOUT.setting()
                    + "; only an isolated kernel can be ended"));
  }
}
