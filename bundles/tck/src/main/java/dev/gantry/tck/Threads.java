package dev.gantry.tck;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs parts of a test on threads of their own. */
final class Threads {
  private Threads() {}

  static CompletableFuture<Void> start(Runnable part) {
    return CompletableFuture.runAsync(part, Thread.ofPlatform().daemon()::start);
  }

  /** Waits for a part, and throws what it threw. */
  static void join(CompletableFuture<?> part) {
    try {
      part.get();
    } catch (InterruptedException timedOut) {
      Thread.currentThread().interrupt();
      throw new AssertionError("a thread hangs", timedOut);
    } catch (ExecutionException failure) {
      throw new AssertionError(String.valueOf(failure.getCause()), failure.getCause());
    }
  }

  /** Gives each thread its number, and waits for all. */
  static void runAll(int count, IntConsumer part) {
    List<CompletableFuture<Void>> parts =
        IntStream.range(0, count).mapToObj(index -> start(() -> part.accept(index))).toList();
    parts.forEach(Threads::join);
  }
}
