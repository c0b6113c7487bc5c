package dev.gantry.console;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.observe.Meter;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.spi.Driver;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Tool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;

/** What the runtime has and does, as tables. The devices are metered for as long as this runs. */
@Component(service = Inventory.class, immediate = true)
public final class Inventory {

  private static final int BUSIEST = 10;

  private final BundleContext context;
  private final DeviceRegistry registry;
  private final Reports units;

  @Reference(cardinality = ReferenceCardinality.OPTIONAL)
  volatile @Nullable OpenMpRuntime openMp;

  @Activate
  public Inventory(
      BundleContext context, @Reference DeviceRegistry registry, @Reference Reports units) {
    this.context = context;
    this.registry = registry;
    this.units = units;
    registry.setMetered(true);
  }

  @Deactivate
  void stop() {
    registry.setMetered(false);
  }

  List<DeviceReading> readings() {
    return registry.slots().stream().map(DeviceReading::of).toList();
  }

  /** Returns the bundles' memory, the largest first. */
  List<Ledger.Holding> holdings() {
    return registry.ledger().holdings().stream()
        .sorted(Comparator.comparingLong(holding -> -holding.bytes()))
        .toList();
  }

  String mappings() {
    OpenMpRuntime runtime = openMp;
    List<String> tables = runtime == null ? List.of() : runtime.bundlesMappingTables();
    return tables.isEmpty()
        ? "no OpenMP library has used a device"
        : tables.stream()
            .flatMap(String::lines)
            .map(Table::printable)
            .collect(Collectors.joining("\n"));
  }

  TenantReadings tenants() {
    return new TenantReadings(registry, units);
  }

  Table devices() {
    return Table.of(
        "Devices",
        "number,device,name,state,memory,in use,kept,queued,launches",
        readings().stream(),
        device ->
            List.of(
                device.slot().number(),
                device.uid(),
                device.slot().info().name(),
                device.state().word(),
                units.bytes(device.slot().info().memoryBytes()),
                units.bytes(device.usedBytes()),
                units.bytes(device.idleBytes()),
                device.queueDepth(),
                device.meter().map(Meter::launches).orElse(0L)));
  }

  Table memory() {
    return Table.of(
        "Memory by owner",
        "owner,device,buffers,bytes,quota,pinned",
        holdings().stream(),
        holding ->
            List.of(
                holding.owner(),
                holding.slot().info().uid(),
                holding.buffers(),
                units.bytes(holding.bytes()),
                holding.quotaBytes() == Long.MAX_VALUE ? "none" : units.bytes(holding.quotaBytes()),
                units.bytes(holding.pinnedBytes())));
  }

  Table kernels() {
    record Row(String name, String position, String device, long launches, long meanNanos) {}
    List<Row> rows = new ArrayList<>();
    for (DeviceReading device : readings()) {
      device
          .meter()
          .map(Meter::kernels)
          .orElse(Map.of())
          .forEach(
              (name, use) ->
                  rows.add(
                      new Row(
                          name, use.position(), device.uid(), use.launches(), use.meanNanos())));
    }
    return Table.of(
        "Busiest kernels",
        "kernel,device,launches,mean,estimated total",
        rows.stream()
            .sorted(Comparator.comparingLong(row -> -row.launches() * row.meanNanos()))
            .limit(BUSIEST),
        row ->
            List.of(
                row.position().isEmpty() ? row.name() : "region at " + row.position(),
                row.device(),
                row.launches(),
                units.time(row.meanNanos()),
                units.time(row.launches() * row.meanNanos())));
  }

  Table drivers() {
    List<DeviceSlot> slots = registry.slots();
    return Table.of(
        "Drivers",
        "driver,devices,why none,version",
        registry.drivers().stream(),
        driver ->
            List.of(
                driver.name(),
                slots.stream().filter(slot -> slot.driverName().equals(driver.name())).count(),
                Optional.ofNullable(driver.failure()).map(OffloadException::getMessage).orElse(""),
                Optional.ofNullable(context.getBundle(driver.bundleId()))
                    .map(bundle -> bundle.getVersion().toString())
                    .orElse("")));
  }

  Table handlers() {
    return Table.of(
        "Handlers",
        "bundle,version,opcodes",
        services(Handler.class),
        service -> described(service, opcodesOf(service)));
  }

  Table tools() {
    return Table.of(
        "Tools",
        "bundle,version,component",
        services(Tool.class),
        service -> described(service, Objects.toString(service.getProperty("component.name"), "")));
  }

  Table plugins() {
    return Table.of(
        "Plugins",
        "bundle,version,kind",
        Stream.of(Driver.class, Handler.class, Tool.class)
            .flatMap(
                type ->
                    services(type)
                        .map(
                            service ->
                                described(service, type.getSimpleName().toLowerCase(Locale.ROOT))))
            .distinct(),
        row -> row);
  }

  private Stream<ServiceReference<?>> services(Class<?> type) {
    try {
      return context.getServiceReferences(type, null).stream()
          .sorted(Comparator.comparing(service -> described(service, "").toString()))
          .map(service -> service);
    } catch (InvalidSyntaxException noFilterWasGiven) {
      throw new IllegalStateException(noFilterWasGiven);
    }
  }

  private static List<?> described(ServiceReference<?> service, String detail) {
    Bundle bundle = service.getBundle();
    return bundle == null
        ? List.of("(stopping)", "", detail)
        : List.of(String.valueOf(bundle.getSymbolicName()), bundle.getVersion(), detail);
  }

  private static String opcodesOf(ServiceReference<?> handler) {
    Object declared = handler.getProperty(Handler.OPCODES);
    Stream<?> opcodes =
        declared instanceof int[] several
            ? IntStream.of(several).boxed()
            : declared instanceof Object[] several
                ? Stream.of(several)
                : Stream.ofNullable(declared);
    return opcodes
        .map(
            opcode ->
                opcode instanceof Integer number
                    ? "0x" + Integer.toHexString(number)
                    : opcode.toString())
        .collect(Collectors.joining(" "));
  }
}
