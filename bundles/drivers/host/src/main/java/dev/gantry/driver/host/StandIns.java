package dev.gantry.driver.host;

import dev.gantry.OffloadException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Runs kernels for virtual threads, since C code keeps a carrier from every other such thread. */
final class StandIns implements AutoCloseable {
  /** As many as the JDK's own scheduler may have. */
  private static final int MAX_THREADS = 256;

  private final Semaphore room = new Semaphore(MAX_THREADS);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          Thread.ofPlatform()
              .name("gantry-stand-in")
              .daemon()
              .stackSize(Crew.STACK_BYTES)
              .inheritInheritableThreadLocals(false)
              .factory());

  /** Returns when it is done. An interrupt does not end the wait, as memory is in use. */
  void run(Runnable work) {
    room.acquireUninterruptibly();
    try {
      CompletableFuture.runAsync(work, threads).join();
    } catch (CompletionException failure) {
      throw OffloadException.from(Objects.requireNonNullElse(failure.getCause(), failure));
    } finally {
      room.release();
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
