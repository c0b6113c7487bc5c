package com.example.scratch;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Each command is a stage that follows the one before, so a failure stops all later ones. */
final class ScratchQueue implements Queue {
  private final Map<Long, CompletableFuture<Void>> unfinished = new ConcurrentHashMap<>();
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
  private long submitted;

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    copyOnDevice(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    copyOnDevice(hostAddress, deviceAddress, sizeBytes);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    callHost(() -> NativeMemory.copy(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    callHost(() -> NativeMemory.fill(deviceAddress, value, sizeBytes));
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    throw new OffloadException(ErrorCode.UNSUPPORTED, "the scratch device runs no code");
  }

  @Override
  public void callHost(Runnable function) {
    long mark = ++submitted;
    last = last.thenRunAsync(function, Thread::startVirtualThread);
    unfinished.put(mark, last);
    last.thenRun(() -> unfinished.remove(mark));
  }

  @Override
  public long mark() {
    return submitted;
  }

  @Override
  public boolean await(long mark, long timeoutNanos) {
    CompletableFuture<Void> stage = unfinished.get(mark);
    try {
      return stage == null
          || stage
              .thenApply(_ -> true)
              .completeOnTimeout(false, timeoutNanos, TimeUnit.NANOSECONDS)
              .join();
    } catch (CompletionException failure) {
      throw OffloadException.from(failure.getCause());
    }
  }

  /** The caller may free memory next, so no command may be left running. */
  @Override
  public void close() {
    last.exceptionally(_ -> null).join();
    unfinished.clear();
  }
}
