package dev.gantry.console;

import dev.gantry.core.device.Ledger;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.tenant.Tenant;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** One scrape's metrics. */
final class Metrics {
  private static final double NANOS_PER_SECOND = 1e9;

  private final GaugeSnapshot.Builder up = gauge("device_up", "1 if the device takes new work");
  private final GaugeSnapshot.Builder memory =
      gauge("memory_bytes", "Device memory that is used, kept for reuse, and there in all");
  private final GaugeSnapshot.Builder owned =
      gauge("owner_memory_bytes", "Device memory by its owner");
  private final GaugeSnapshot.Builder depth =
      gauge("queue_depth", "Queued commands that have not finished");
  private final GaugeSnapshot.Builder workers = gauge("workers", "Worker processes by tenant");
  private final CounterSnapshot.Builder lostWorkers =
      counter("lost_workers", "Workers that have crashed or were ended");
  private final CounterSnapshot.Builder kernelTime =
      counter("owner_kernel_seconds", "An estimate of how long each tenant's kernels have run");
  private final CounterSnapshot.Builder launches = counter("launches", "Kernel launches");
  private final CounterSnapshot.Builder copied = counter("copied_bytes", "Bytes that were copied");
  private final CounterSnapshot.Builder errors =
      counter("errors", "Failed queues and refused allocations");
  private final HistogramSnapshot.Builder latency =
      HistogramSnapshot.builder()
          .name("gantry_kernel_seconds")
          .help("How long a sample of the kernels ran");

  private Metrics() {}

  static MetricSnapshots of(Inventory inventory) {
    Metrics all = new Metrics();
    inventory.readings().forEach(all::add);
    // Two versions of a bundle have one name.
    inventory.holdings().stream()
        .collect(
            Collectors.toMap(
                holding ->
                    Labels.of("device", holding.slot().info().uid(), "owner", holding.owner()),
                Ledger.Holding::bytes,
                Long::sum))
        .forEach((labels, bytes) -> set(all.owned, labels, bytes));
    all.add(inventory.tenants());
    return MetricSnapshots.of(
        all.workers.build(),
        all.lostWorkers.build(),
        all.kernelTime.build(),
        all.up.build(),
        all.memory.build(),
        all.owned.build(),
        all.depth.build(),
        all.launches.build(),
        all.copied.build(),
        all.errors.build(),
        all.latency.build());
  }

  private void add(TenantReadings tenants) {
    tenants.running().stream()
        .collect(Collectors.groupingBy(each -> each.tenant().name(), Collectors.counting()))
        .forEach((name, count) -> set(workers, Labels.of("owner", name), count));
    tenants.registry().tenants().all().stream()
        .collect(Collectors.toMap(Tenant::name, Tenant::losses, Long::sum))
        .forEach((name, losses) -> count(lostWorkers, Labels.of("owner", name), losses));
    tenants
        .uses()
        .forEach(
            (name, use) ->
                kernelTime.dataPoint(
                    CounterDataPointSnapshot.builder()
                        .labels(Labels.of("owner", name))
                        .value(use.kernelNanos() / NANOS_PER_SECOND)
                        .build()));
  }

  private void add(DeviceReading reading) {
    Labels device = Labels.of("device", reading.uid());
    set(up, device, reading.state() == DeviceReading.State.ACTIVE ? 1 : 0);
    set(memory, device.add("state", "used"), reading.usedBytes());
    set(memory, device.add("state", "kept"), reading.idleBytes());
    set(memory, device.add("state", "capacity"), reading.slot().info().memoryBytes());
    set(depth, device, reading.queueDepth());
    reading.meter().ifPresent(meter -> add(device, meter));
  }

  private void add(Labels device, Meter meter) {
    meter
        .kernels()
        .forEach((name, use) -> count(launches, device.add("kernel", name), use.launches()));
    meter.errors().forEach((code, times) -> count(errors, device.add("code", code.name()), times));
    for (Meter.Way way : Meter.Way.values()) {
      count(copied, device.add("direction", way.name().toLowerCase(Locale.ROOT)), meter.bytes(way));
    }
    double[] bounds =
        DoubleStream.concat(
                Meter.BUCKET_NANOS.stream().mapToDouble(nanos -> nanos / NANOS_PER_SECOND),
                DoubleStream.of(Double.POSITIVE_INFINITY))
            .toArray();
    latency.dataPoint(
        HistogramDataPointSnapshot.builder()
            .labels(device)
            .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, meter.latencies()))
            .sum(meter.latencyNanos() / NANOS_PER_SECOND)
            .build());
  }

  private static GaugeSnapshot.Builder gauge(String name, String help) {
    return GaugeSnapshot.builder().name("gantry_" + name).help(help);
  }

  private static CounterSnapshot.Builder counter(String name, String help) {
    return CounterSnapshot.builder().name("gantry_" + name).help(help);
  }

  private static void set(GaugeSnapshot.Builder gauge, Labels labels, long value) {
    gauge.dataPoint(GaugeDataPointSnapshot.builder().labels(labels).value((double) value).build());
  }

  private static void count(CounterSnapshot.Builder counter, Labels labels, long value) {
    counter.dataPoint(
        CounterDataPointSnapshot.builder().labels(labels).value((double) value).build());
  }
}
