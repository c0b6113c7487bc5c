package dev.gantry.driver.kit;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.spi.Device;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies pageable memory through pinned buffers. The host fills one buffer while the device empties
 * another, and a large copy is split among threads, since one core is slower than the bus.
 */
public final class StagedCopies implements AutoCloseable {
  private static final long BUFFER_BYTES = 2 << 20;
  private static final int BUFFERS_PER_THREAD = 2;
  private static final int MAX_THREADS = 4;

  /** Starting a thread costs about as much as copying a tenth of this. */
  private static final long MIN_BYTES_PER_THREAD = 8 << 20;

  private final Device device;
  private final ConcurrentLinkedQueue<Long> idle = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<CommandStream> idleStreams = new ConcurrentLinkedQueue<>();

  /** One thread's part of a copy, on a stream of its own. */
  private final class Mover {
    private final CommandStream stream;
    private final long[] buffers = new long[BUFFERS_PER_THREAD];
    private final @Nullable Fence[] inFlight = new Fence[BUFFERS_PER_THREAD];

    Mover(CommandStream stream) {
      this.stream = stream;
    }

    /** Each step takes a buffer back from the device, and gives it the next chunk. */
    void copy(boolean toDevice, long deviceAddress, long hostAddress, long sizeBytes) {
      long lead = BUFFERS_PER_THREAD * BUFFER_BYTES;
      for (long at = 0; at < sizeBytes + lead; at += BUFFER_BYTES) {
        int slot = (int) (at / BUFFER_BYTES % BUFFERS_PER_THREAD);
        takeBack(slot);
        if (!toDevice && at >= lead) {
          NativeMemory.copy(
              hostAddress + at - lead,
              buffers[slot],
              Math.min(BUFFER_BYTES, sizeBytes - at + lead));
        }
        long chunkBytes = Math.min(BUFFER_BYTES, sizeBytes - at);
        if (chunkBytes <= 0) {
          continue;
        }
        buffers[slot] = buffers[slot] != 0 ? buffers[slot] : borrow();
        if (toDevice) {
          NativeMemory.copy(buffers[slot], hostAddress + at, chunkBytes);
          stream.copyToDevice(deviceAddress + at, buffers[slot], chunkBytes);
        } else {
          stream.copyToHost(buffers[slot], deviceAddress + at, chunkBytes);
        }
        inFlight[slot] = stream.record(false);
      }
    }

    private void takeBack(int slot) {
      try (Fence fence = inFlight[slot]) {
        inFlight[slot] = null;
        if (fence != null) {
          fence.finish();
        }
      }
    }

    /** A buffer is used again only if the device is known to have finished with it. */
    void end() {
      Stream.of(inFlight).filter(Objects::nonNull).forEach(Fence::close);
      stream.finish();
      Arrays.stream(buffers).filter(buffer -> buffer != 0).forEach(idle::add);
    }
  }

  private final Supplier<CommandStream> newStream;

  /**
   * Makes one that holds nothing until its first copy.
   *
   * @param device where its pinned buffers come from
   * @param newStream makes the streams for the further threads of a large copy
   */
  public StagedCopies(Device device, Supplier<CommandStream> newStream) {
    this.device = device;
    this.newStream = newStream;
  }

  /** Copies after a stream's earlier work, and returns when the copy is done. */
  public void copy(
      CommandStream stream,
      boolean toDevice,
      long deviceAddress,
      long hostAddress,
      long sizeBytes) {
    int threads = threadsFor(sizeBytes);
    long partBytes = Math.ceilDiv(sizeBytes, threads * BUFFER_BYTES) * BUFFER_BYTES;
    List<CompletableFuture<Void>> helpers = new ArrayList<>();
    if (threads > 1) {
      stream.finish();
    }
    try {
      for (long at = partBytes; at < sizeBytes; at += partBytes) {
        long offset = at;
        helpers.add(
            CompletableFuture.runAsync(
                () ->
                    copyAsHelper(
                        toDevice,
                        deviceAddress + offset,
                        hostAddress + offset,
                        Math.min(partBytes, sizeBytes - offset)),
                Thread.ofPlatform().name("gantry-copy").daemon()::start));
      }
      copyPart(stream, toDevice, deviceAddress, hostAddress, Math.min(partBytes, sizeBytes));
    } finally {
      joinAll(helpers);
    }
  }

  /** Tells how many threads would share a copy. */
  public static int threadsFor(long sizeBytes) {
    return sizeBytes < 2 * MIN_BYTES_PER_THREAD
        ? 1
        : Math.clamp(
            sizeBytes / MIN_BYTES_PER_THREAD,
            1,
            Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors()));
  }

  /** Releases its streams and buffers. No copy may be under way. */
  @Override
  public void close() {
    for (CommandStream stream = idleStreams.poll(); stream != null; stream = idleStreams.poll()) {
      stream.close();
    }
    for (Long buffer = idle.poll(); buffer != null; buffer = idle.poll()) {
      device.free(MemoryKind.PINNED, buffer, BUFFER_BYTES);
    }
  }

  private void copyAsHelper(
      boolean toDevice, long deviceAddress, long hostAddress, long sizeBytes) {
    CommandStream own = Objects.requireNonNullElseGet(idleStreams.poll(), newStream);
    try {
      copyPart(own, toDevice, deviceAddress, hostAddress, sizeBytes);
    } catch (RuntimeException failure) {
      try (own) {
        throw failure;
      }
    }
    idleStreams.add(own);
  }

  private void copyPart(
      CommandStream stream,
      boolean toDevice,
      long deviceAddress,
      long hostAddress,
      long sizeBytes) {
    Mover mover = new Mover(stream);
    try {
      mover.copy(toDevice, deviceAddress, hostAddress, sizeBytes);
    } finally {
      mover.end();
    }
  }

  private static void joinAll(List<CompletableFuture<Void>> helpers) {
    try {
      CompletableFuture.allOf(helpers.toArray(new CompletableFuture<?>[0])).join();
    } catch (CompletionException failure) {
      throw OffloadException.from(Objects.requireNonNullElse(failure.getCause(), failure));
    }
  }

  private long borrow() {
    Long buffer = idle.poll();
    return buffer != null ? buffer : device.allocate(MemoryKind.PINNED, BUFFER_BYTES, Long.BYTES);
  }
}
