package dev.gantry.driver.remote;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Network;
import dev.gantry.mpi.Datatype;
import dev.gantry.mpi.MpiAbi;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The MPI of this process's job, which this starts and ends. */
final class MpiNetwork implements Network {
  private static final long MAIN_STACK_BYTES = 8 << 20;
  private static final int MAX_ERROR_BYTES = 1024;
  private static final long QUIET_NANOS = 50_000_000;
  private static final long FINALIZE_MILLIS = 2000;

  private final MpiAbi abi;
  private final NativeFunction isend;
  private final NativeFunction irecv;
  private final NativeFunction test;
  private final long world;
  private final long bytes;
  private final int anySource;
  private final int rank;
  private final int size;

  /** MPI has to be ended by the thread that started it, and any thread may end the program. */
  private final ExecutorService mainThread =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("gantry-mpi").daemon().stackSize(MAIN_STACK_BYTES).factory());

  // Where MPI leaves its results.
  private final long request = Arena.global().allocate(Long.BYTES, Long.BYTES).address();
  private final long number = Arena.global().allocate(Long.BYTES, Long.BYTES).address();

  MpiNetwork(Settings settings) {
    if (System.setProperty(MpiAbi.TAKEN, "") != null) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "MPI starts once in a process, and this one has left its job");
    }
    abi = MpiLibrary.load(settings);
    isend = function("MPI_Isend");
    irecv = function("MPI_Irecv");
    test = function("MPI_Test");
    world = abi.communicator(MpiAbi.WORLD);
    bytes = abi.handleOf(Datatype.BYTE);
    anySource = abi.rank(MpiAbi.ANY_SOURCE);
    NativeFunction init = function("MPI_Init_thread");
    int level = abi.valueOf(MpiAbi.ThreadLevel.SERIALIZED);
    MpiLibrary.withoutGpuSupport(
        () -> check(onMainThread(() -> init.call(0, 0, level, number, 0, 0)).join(), "start"));
    if (NativeMemory.getInt(number) < level) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "this MPI lacks MPI_THREAD_SERIALIZED");
    }
    function("MPI_Comm_set_errhandler").call(world, abi.errorsReturn());
    rank = ask("MPI_Comm_rank");
    size = ask("MPI_Comm_size");
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long send(long address, int sizeBytes, int to, int tag) {
    int error = (int) isend.call(address, sizeBytes, bytes, to, tag, world, request);
    if (error != 0) {
      throw failure(error, "send to rank " + to);
    }
    return NativeMemory.getLong(request);
  }

  @Override
  public long receive(long address, int sizeBytes, int from, int tag) {
    check(
        irecv.call(
            address, sizeBytes, bytes, from == ANY_RANK ? anySource : from, tag, world, request),
        "receive");
    return NativeMemory.getLong(request);
  }

  @Override
  public boolean isComplete(long started) {
    NativeMemory.putLong(request, started);
    check(test.call(request, number, abi.statusIgnore()), "complete a transfer");
    return NativeMemory.getInt(number) != 0;
  }

  @Override
  public void cancel(long started) {
    NativeMemory.putLong(request, started);
    function("MPI_Cancel").call(request);
    function("MPI_Wait").call(request, abi.statusIgnore());
  }

  /**
   * Over TCP, MPICH 4.0 hangs in MPI_Finalize if another rank still polls. So the others get time
   * to stop, and if that was too short, its mpiexec is told what the call would have ended with.
   */
  @Override
  public void close(Duration limit) {
    LockSupport.parkNanos(QUIET_NANOS);
    NativeFunction finalize = function("MPI_Finalize");
    String manager = Objects.requireNonNullElse(System.getenv("PMI_FD"), "");
    boolean canTell = manager.matches("\\d{1,9}");
    CompletableFuture<Boolean> ended = onMainThread(() -> finalize.call(0)).thenApply(_ -> true);
    if (!ended
            .completeOnTimeout(
                false, canTell ? FINALIZE_MILLIS : limit.toMillis(), TimeUnit.MILLISECONDS)
            .join()
        && canTell) {
      MemorySegment line = Arena.global().allocateFrom("cmd=finalize\n");
      NativeFunction.libc("write")
          .call(Integer.parseInt(manager), line.address(), line.byteSize() - 1);
      LockSupport.parkNanos(QUIET_NANOS);
    }
  }

  private CompletableFuture<Long> onMainThread(Supplier<Long> call) {
    return CompletableFuture.supplyAsync(call, mainThread);
  }

  private int ask(String name) {
    check(function(name).call(world, number), "describe its job");
    return NativeMemory.getInt(number);
  }

  private NativeFunction function(String name) {
    return new NativeFunction(abi.address(name));
  }

  private void check(long result, String action) {
    if ((int) result != 0) {
      throw failure((int) result, action);
    }
  }

  private OffloadException failure(int error, String action) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(MAX_ERROR_BYTES);
      function("MPI_Error_string").call(error, text.address(), number);
      return new OffloadException(
          ErrorCode.BACKEND_FAILURE,
          "MPI cannot " + action + ": " + text.getString(0).replace('\n', ' '));
    }
  }
}
