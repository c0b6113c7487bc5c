package dev.gantry.core.observe;

import dev.gantry.ErrorCode;
import dev.gantry.spi.Launch;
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
import org.jspecify.annotations.Nullable;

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

  /** A launch that knows whose it is. */
  public interface Owned {
    /** Returns a tenant's name, or nothing. */
    String owner();

    /** Likewise for any launch. */
    static String ownerOf(Launch launch) {
      return launch instanceof Owned owned ? owned.owner() : "";
    }
  }

  /** One tenant's totals. */
  public static final class OwnerUse {
    private final LongAdder launches = new LongAdder();
    private final LongAdder nanos = new LongAdder();

    public long launches() {
      return launches.sum();
    }

    /** Estimates how long its kernels have run, from those that were timed. */
    public long kernelNanos() {
      return nanos.sum();
    }

    void launch() {
      launches.increment();
    }
  }

  /** One kernel's totals. */
  public static final class KernelUse {
    private final AtomicLong launches = new AtomicLong();
    private volatile @Nullable String position;
    private long samples;
    private long sampledNanos;

    public long launches() {
      return launches.get();
    }

    /** Returns where a region's kernel is written, or nothing. */
    public String position() {
      return Objects.requireNonNullElse(position, "");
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

    /** Returns the time of all the launches that the sample stands for. */
    private synchronized long add(long nanos) {
      // The first few stand for themselves, and each later sample for those that were passed over.
      long weight = samples < LAUNCHES_PER_SAMPLE ? 1 : LAUNCHES_PER_SAMPLE;
      samples += weight;
      sampledNanos += weight * nanos;
      return weight * nanos;
    }
  }

  final RunningKernels running = new RunningKernels();

  private final Map<String, OwnerUse> owners = new ConcurrentHashMap<>();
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

  public Map<String, OwnerUse> owners() {
    return Map.copyOf(owners);
  }

  /**
   * Runs an action that waits for a kernel on a queue of its own, so that it is seen if it lasts.
   */
  public void waitingFor(String kernelName, String owner, Runnable wait) {
    RunningKernels.Place place = running.enter(kernelName, owner);
    try {
      wait.run();
    } finally {
      RunningKernels.leave(place);
    }
  }

  /** Returns the kernels that their callers have waited for since the previous call. */
  public List<LongWork> lastingLaunches() {
    return running.look();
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

  public boolean hasPosition(String kernelName) {
    return useOf(kernelName).position != null;
  }

  public void setPosition(String kernelName, String position) {
    useOf(kernelName).position = kernels.containsKey(kernelName) ? position : "";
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

  OwnerUse useBy(String owner) {
    OwnerUse known = owners.get(owner);
    return known != null ? known : owners.computeIfAbsent(owner, _ -> new OwnerUse());
  }

  void timed(KernelUse kernel, OwnerUse owner, long nanos) {
    int bucket = 0;
    while (bucket < BUCKET_NANOS.size() && nanos > BUCKET_NANOS.get(bucket)) {
      bucket++;
    }
    latencies.incrementAndGet(bucket);
    latencyNanos.add(nanos);
    owner.nanos.add(kernel.add(nanos));
  }
}
