package dev.gantry.handler.mpi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.mpi.MpiAbi;
import dev.gantry.mpi.MpiAbi.ThreadLevel;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.Supplier;

/** The program's MPI library, as a thread other than the program's may use it. */
final class Mpi {
  /** One lock for the process, which two versions of this bundle have to share during an update. */
  private static final Object SERIAL = "dev.gantry.handler.mpi";

  final MpiAbi abi;

  private Mpi(MpiAbi abi) {
    this.abi = abi;
  }

  static Mpi ofProgram() {
    return new Mpi(
        MpiAbi.ofProgram()
            .orElseThrow(
                () ->
                    new OffloadException(
                        ErrorCode.UNINITIALIZED,
                        "MPI is not initialised: the program has not even loaded an MPI library")));
  }

  /** Returns MPI's error code. */
  int call(String function, long... arguments) {
    return (int) new NativeFunction(abi.address(function)).callWith(arguments);
  }

  /** Runs calls of MPI's as its thread level demands, or throws why there can be none. */
  <T> T whenAllowed(Supplier<T> calls) {
    boolean over = ask("MPI_Finalized") != 0;
    if (over || ask("MPI_Initialized") == 0) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          over
              ? "MPI has been finalised"
              : "MPI is not initialised; call MPI_Init_thread before the target region");
    }
    ThreadLevel level = abi.threadLevel(ask("MPI_Query_thread"));
    if (level.compareTo(ThreadLevel.SERIALIZED) < 0) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "a kernel's MPI calls are made on another thread, and the level is MPI_THREAD_"
              + level
              + "; ask MPI_Init_thread for MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE");
    }
    if (level == ThreadLevel.MULTIPLE) {
      return calls.get();
    }
    synchronized (SERIAL) {
      return calls.get();
    }
  }

  private int ask(String function) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment answer = arena.allocate(ValueLayout.JAVA_INT);
      call(function, answer.address());
      return answer.get(ValueLayout.JAVA_INT, 0);
    }
  }
}
