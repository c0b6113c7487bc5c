package dev.gantry.core.observe;

import dev.gantry.ErrorCode;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * Counts a device's work, whichever front end gave it. A device has one only while it is watched.
 */
public final class Meter {
  /** The upper bounds of {@link #latencies}, but for the last, which has none. */
  public static final List<Long> BUCKET_NANOS =
      List.of(
          1_000L,
          10_000L,
          100_000L,
          1_000_000L,
          10_000_000L,
          100_000_000L,
          1_000_000_000L,
          10_000_000_000L);

  /** Timing a queued launch takes two events, so after a kernel's first few only some are timed. */
  private static final int LAUNCHES_PER_SAMPLE = 16;

  private static final int MAX_KERNELS = 1000;

  /** Where bytes go. */
  public enum Way {
    TO_DEVICE,
    TO_HOST,
    ON_DEVICE
  }

  /** One kernel's totals. */
  public static final class KernelUse {
    private final AtomicLong launches = new AtomicLong();
    private long samples;
    private long sampledNanos;

    public long launches() {
      return launches.get();
    }

    public synchronized long meanNanos() {
      return samples == 0 ? 0 : sampledNanos / samples;
    }

    /** Counts a launch, and returns whether it should be timed. */
    boolean launch() {
      long count = launches.incrementAndGet();
      // A fixed stride would always meet the same step of a program's loop.
      return count <= LAUNCHES_PER_SAMPLE
          || ThreadLocalRandom.current().nextInt(LAUNCHES_PER_SAMPLE) == 0;
    }

    private synchronized void add(long nanos) {
      // The first few stand for themselves, and each later sample for those that were passed over.
      long weight = samples < LAUNCHES_PER_SAMPLE ? 1 : LAUNCHES_PER_SAMPLE;
      samples += weight;
      sampledNanos += weight * nanos;
    }
  }

  private final Map<String, KernelUse> kernels = new ConcurrentHashMap<>();
  private final Map<Way, LongAdder> bytes = new EnumMap<>(Way.class);
  private final Map<ErrorCode, Long> errors = new ConcurrentHashMap<>();
  private final AtomicLongArray latencies = new AtomicLongArray(BUCKET_NANOS.size() + 1);
  private final LongAdder latencyNanos = new LongAdder();

  public Meter() {
    for (Way way : Way.values()) {
      bytes.put(way, new LongAdder());
    }
  }

  public Map<String, KernelUse> kernels() {
    return Map.copyOf(kernels);
  }

  public long launches() {
    return kernels.values().stream().mapToLong(KernelUse::launches).sum();
  }

  public long bytes(Way way) {
    return Objects.requireNonNull(bytes.get(way)).sum();
  }

  public Map<ErrorCode, Long> errors() {
    return Map.copyOf(errors);
  }

  /** Returns how many of the timed launches fell into each bucket. */
  public long[] latencies() {
    return IntStream.range(0, latencies.length()).mapToLong(latencies::get).toArray();
  }

  public long latencyNanos() {
    return latencyNanos.sum();
  }

  public void copied(Way way, long sizeBytes) {
    Objects.requireNonNull(bytes.get(way)).add(sizeBytes);
  }

  public void failed(ErrorCode code) {
    errors.merge(code, 1L, Long::sum);
  }

  KernelUse useOf(String kernelName) {
    KernelUse known = kernels.get(kernelName);
    return known != null
        ? known
        : kernels.computeIfAbsent(
            kernels.size() < MAX_KERNELS ? kernelName : "(others)", _ -> new KernelUse());
  }

  void timed(KernelUse kernel, long nanos) {
    int bucket = 0;
    while (bucket < BUCKET_NANOS.size() && nanos > BUCKET_NANOS.get(bucket)) {
      bucket++;
    }
    latencies.incrementAndGet(bucket);
    latencyNanos.add(nanos);
    kernel.add(nanos);
  }
}
