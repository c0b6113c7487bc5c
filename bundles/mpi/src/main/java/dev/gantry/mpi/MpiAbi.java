package dev.gantry.mpi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What differs between the two families of MPI: MPICH's handles are numbers, Open MPI's addresses.
 */
public final class MpiAbi {
  /** A system property, which is set once the process's MPI is the remote driver's own. */
  public static final String TAKEN = "dev.gantry.mpi.taken";

  // What gantry/mpi.h has. The two ranks are as in MPICH, and Open MPI has them the other way
  // round.
  public static final int WORLD = -1;
  private static final int PROC_NULL = -1;
  public static final int ANY_SOURCE = -2;

  private static final int MPICH_WORLD = 0x44000000;
  private static final int MPICH_ERRORS_RETURN = 0x54000001;
  private static final String OPEN_MPI_WORLD = "ompi_mpi_comm_world";

  /** The attribute callback that every library with MPICH's ABI has to have. */
  private static final String MPICH_MARK = "MPIR_Dup_fn";

  private final ProgramLibrary library;
  private final boolean isOpenMpi;
  private final Map<String, Long> addresses = new ConcurrentHashMap<>();

  private MpiAbi(ProgramLibrary library) {
    this.library = library;
    isOpenMpi = library.has(OPEN_MPI_WORLD);
    if (!isOpenMpi && !library.has(MPICH_MARK)) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "the program's MPI has the ABI of neither MPICH nor Open MPI");
    }
  }

  /** Returns the MPI that the program has loaded for its own use. */
  public static Optional<MpiAbi> ofProgram() {
    return System.getProperty(TAKEN) != null ? Optional.empty() : ofProcess();
  }

  public static Optional<MpiAbi> ofProcess() {
    return ProgramLibrary.defining("MPI_Initialized").map(MpiAbi::new);
  }

  public long statusIgnore() {
    return isOpenMpi ? 0 : 1;
  }

  public long errorsReturn() {
    return isOpenMpi ? address("ompi_mpi_errors_return") : MPICH_ERRORS_RETURN;
  }

  public long address(String symbol) {
    return addresses.computeIfAbsent(symbol, library::address);
  }

  /** Translates {@code GANTRY_MPI_COMM_WORLD}, or a handle as Fortran has them. */
  public long communicator(int handle) {
    if (!isOpenMpi) {
      return handle == WORLD ? MPICH_WORLD : handle;
    }
    return handle == WORLD
        ? address(OPEN_MPI_WORLD)
        : new NativeFunction(address("MPI_Comm_f2c")).call(handle);
  }

  public long handleOf(Datatype type) {
    return isOpenMpi ? address(type.openMpiSymbol) : type.mpichHandle;
  }

  public long handleOf(Reduction operation) {
    return isOpenMpi ? address(operation.openMpiSymbol) : operation.mpichHandle;
  }

  /** Translates a rank, in either direction. */
  public int rank(int rank) {
    return isOpenMpi && (rank == PROC_NULL || rank == ANY_SOURCE)
        ? PROC_NULL + ANY_SOURCE - rank
        : rank;
  }

  public int sourceIn(MemorySegment status) {
    return rank(status.getAtIndex(ValueLayout.JAVA_INT, isOpenMpi ? 0 : 2));
  }

  public int tagIn(MemorySegment status) {
    return status.getAtIndex(ValueLayout.JAVA_INT, isOpenMpi ? 1 : 3);
  }
}
