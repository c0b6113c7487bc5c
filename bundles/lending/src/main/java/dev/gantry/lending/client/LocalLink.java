package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Job;
import dev.gantry.lending.wire.SharedFile;
import dev.gantry.lending.wire.SharedNetwork;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Device;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** This process's side of its connection to one worker. It does not know the worker's process. */
public final class LocalLink {
  /** More than the ring can have held when the worker ended. */
  private static final int MAX_LAST_MESSAGES = 1 << 15;

  /**
   * What the worker has been at for longest.
   *
   * @param what such as "the kernel saxpy"
   */
  public record Lasting(String what, long nanos) {}

  final SharedBlocks blocks;

  final SharedFile file = SharedFile.create();
  private final SharedNetwork network;
  private final Job job;
  private final Wire wire;

  /** Its maker, each open device, and each caller of {@link #holdMemory}. */
  private final AtomicInteger holders = new AtomicInteger(1);

  private volatile @Nullable Cluster cluster;

  /**
   * @param onFailure ends the worker's process. It runs under a lock, and must not wait.
   */
  public LocalLink(Runnable onFailure) {
    try {
      network = new SharedNetwork(file, SharedNetwork.BORROWER);
    } catch (OffloadException refused) {
      file.close();
      throw refused;
    }
    blocks = new SharedBlocks(file);
    job = Job.local(network);
    wire = job.wire;
    wire.onFailure(
        () -> {
          onFailure.run();
          Cluster current = cluster;
          if (current != null) {
            current.attendant.wake();
          }
        });
  }

  /** Returns the file that the worker has to get as its standard input. */
  public File input() {
    return file.path();
  }

  /** Waits until the worker has listed its devices, or throws. */
  public void awaitWorker(Duration limit) {
    if (!job.awaitOffer(limit)) {
      throw new OffloadException(
          ErrorCode.BACKEND_FAILURE, "it has listed no devices within " + limit.toSeconds() + " s");
    }
    Cluster begun = new Cluster(job, null);
    cluster = begun;
    begun.attendant.wake();
  }

  public Device open(DeviceInfo device) {
    Cluster current = Objects.requireNonNull(cluster);
    return new LocalDevice(current, loanOf(current, device), device, this);
  }

  public boolean shares(long address, long sizeBytes) {
    return blocks.holds(address, sizeBytes);
  }

  /** Returns 0 if kernels cannot reach an address of shared memory. */
  public long kernelAddressOf(long address) {
    return blocks.kernelAddressOf(address);
  }

  /**
   * Keeps the shared memory mapped until the result is run. The caller holds it already, or an open
   * device.
   */
  public Runnable holdMemory() {
    holders.incrementAndGet();
    return this::letGo;
  }

  /** Ends one hold; its maker has the first. After the last, all is released. */
  public void letGo() {
    if (holders.decrementAndGet() == 0) {
      fail(_ -> "the worker was released");
      blocks.removeAll();
      wire.locked(wire::close);
      network.close(Duration.ZERO);
      file.close();
    }
  }

  public void discardMemory() {
    blocks.discardAll();
  }

  public @Nullable OffloadException failure() {
    return wire.failure();
  }

  /**
   * Ends all traffic, unless that has happened. What the worker has answered still counts.
   *
   * @param message is given the work under way, such as "the kernel saxpy", if there is any
   */
  public void fail(Function<Optional<String>, String> message) {
    wire.locked(
        () -> {
          for (int left = MAX_LAST_MESSAGES;
              left > 0 && wire.failure() == null && network.hasMessage();
              left--) {
            wire.poll();
          }
          Optional<String> work =
              Optional.of(running()).filter(all -> !all.isEmpty()).map(LocalLink::describe);
          wire.fail(new OffloadException(ErrorCode.BACKEND_FAILURE, message.apply(work)));
        });
  }

  /** Returns the oldest work that an earlier call has seen under way too, or null. */
  public @Nullable Lasting longestWork() {
    wire.lock();
    try {
      long now = System.nanoTime();
      Work oldest = null;
      for (Work work : running()) {
        if (work.seenNanos == 0) {
          work.seenNanos = now;
        } else if (oldest == null || work.seenNanos - oldest.seenNanos < 0) {
          oldest = work;
        }
      }
      return oldest == null ? null : new Lasting(describe(List.of(oldest)), now - oldest.seenNanos);
    } finally {
      wire.unlock();
    }
  }

  static Loan loanOf(Cluster cluster, DeviceInfo device) {
    for (Loan loan : cluster.loans()) {
      if (loan.offer().info().uid().equals(device.uid())) {
        return loan;
      }
    }
    throw new OffloadException(ErrorCode.NOT_FOUND, "the driver does not offer it in a worker");
  }

  private List<Work> running() {
    Cluster current = cluster;
    return current == null ? List.of() : current.running();
  }

  private static String describe(List<Work> running) {
    String kernels =
        running.stream()
            .map(work -> work.kernel)
            .filter(Objects::nonNull)
            .distinct()
            .collect(Collectors.joining(" or "));
    return kernels.isEmpty() ? "a copy, or the loading of an image," : "the kernel " + kernels;
  }
}
