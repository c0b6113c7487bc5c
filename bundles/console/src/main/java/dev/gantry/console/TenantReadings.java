package dev.gantry.console;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Worker;
import dev.gantry.core.device.Workplace;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.spi.tool.Reports;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the tenants have and do, and what has gone wrong for them. */
record TenantReadings(DeviceRegistry registry, Reports units) {
  /** One worker that is running. */
  record Running(Tenant tenant, String driverName, Worker worker) {}

  /** One tenant's launches on all devices. */
  record Use(long launches, long kernelNanos) {}

  List<Running> running() {
    List<Running> running = new ArrayList<>();
    for (Tenant tenant : registry.tenants().all()) {
      for (Workplace workplace : tenant.workplaces()) {
        Worker worker = workplace.worker();
        if (worker != null) {
          running.add(new Running(tenant, workplace.driverName(), worker));
        }
      }
    }
    return running;
  }

  /** By the tenant's name. A tenant that has gone keeps its place. */
  Map<String, Use> uses() {
    Map<String, Use> uses = new TreeMap<>();
    registry.tenants().all().forEach(tenant -> uses.put(tenant.name(), new Use(0, 0)));
    for (DeviceSlot slot : registry.slots()) {
      Optional.ofNullable(slot.meter())
          .map(Meter::owners)
          .orElse(Map.of())
          .forEach(
              (name, use) ->
                  uses.merge(
                      name,
                      new Use(use.launches(), use.kernelNanos()),
                      (one, other) ->
                          new Use(
                              one.launches() + other.launches(),
                              one.kernelNanos() + other.kernelNanos())));
    }
    return uses;
  }

  Table tenants() {
    Map<String, Tenant> present = new HashMap<>();
    registry.tenants().all().forEach(tenant -> present.put(tenant.name(), tenant));
    return Table.of(
        "Kernel time by tenant",
        "tenant,kernels run,launches,estimated kernel time,lost workers",
        uses().entrySet().stream()
            .sorted(Comparator.comparingLong(use -> -use.getValue().kernelNanos())),
        use -> {
          Tenant tenant = present.get(use.getKey());
          return List.of(
              use.getKey(),
              tenant == null ? "no more" : tenant.isIsolated() ? "in workers" : "in the container",
              use.getValue().launches(),
              units.time(use.getValue().kernelNanos()),
              tenant == null ? "" : tenant.losses());
        });
  }

  Table workers() {
    return Table.of(
        "Workers",
        "tenant,driver,process,busy with",
        running().stream(),
        each ->
            List.of(
                each.tenant().name(),
                each.driverName(),
                each.worker().pid(),
                Optional.ofNullable(each.worker().longestWork())
                    .map(work -> work.what() + " for " + units.time(work.nanos()))
                    .orElse("")));
  }

  Table errors() {
    return Table.of(
        "Latest errors",
        "time,tenant,error",
        registry.tenants().incidents().stream(),
        incident ->
            List.of(
                incident.time().truncatedTo(ChronoUnit.SECONDS),
                incident.tenant(),
                incident.message()));
  }
}
