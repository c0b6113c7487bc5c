package dev.gantry.mpi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What differs between the three ABIs of MPI. The handles of MPICH's and of the standard one, which
 * came with MPI 5, are numbers. Open MPI's are addresses.
 */
public final class MpiAbi {
  /** A system property, which is set once the process's MPI is the remote driver's own. */
  public static final String TAKEN = "dev.gantry.mpi.taken";

  // What gantry/mpi.h has.
  public static final int WORLD = -1;
  private static final int PROC_NULL = -1;
  public static final int ANY_SOURCE = -2;
  private static final int ANY_TAG = -1;

  /** The thread levels, in rising order. */
  public enum ThreadLevel {
    SINGLE(0, 0),
    FUNNELED(1, 1024),
    SERIALIZED(2, 2048),
    MULTIPLE(3, 4096);

    private final int classicValue;
    private final int standardValue;

    ThreadLevel(int classicValue, int standardValue) {
      this.classicValue = classicValue;
      this.standardValue = standardValue;
    }
  }

  private enum Family {
    MPICH(-1, -2, -1, 2),
    OPEN_MPI(-2, -1, -1, 0),
    STANDARD(-3, -1, -2, 0);

    final int procNull;
    final int anySource;
    final int anyTag;

    /** Which {@code int} of a status is the source. The tag is the next. */
    final int sourceField;

    Family(int procNull, int anySource, int anyTag, int sourceField) {
      this.procNull = procNull;
      this.anySource = anySource;
      this.anyTag = anyTag;
      this.sourceField = sourceField;
    }
  }

  private static final int MPICH_WORLD = 0x44000000;
  private static final int MPICH_ERRORS_RETURN = 0x54000001;
  private static final String OPEN_MPI_WORLD = "ompi_mpi_comm_world";
  private static final int STANDARD_WORLD = 0x101;
  private static final int STANDARD_ERRORS_RETURN = 0x143;
  private static final String STANDARD_VERSION = "MPI_Abi_get_version";

  /** The attribute callback that every library with MPICH's ABI has to have. */
  private static final String MPICH_MARK = "MPIR_Dup_fn";

  private final ProgramLibrary library;
  private final Family family;
  private final Map<String, Long> addresses = new ConcurrentHashMap<>();

  private MpiAbi(ProgramLibrary library) {
    this.library = library;
    family = familyOf(library);
  }

  /** Returns the MPI that the program has loaded for its own use. */
  public static Optional<MpiAbi> ofProgram() {
    return System.getProperty(TAKEN) != null ? Optional.empty() : ofProcess();
  }

  public static Optional<MpiAbi> ofProcess() {
    return ProgramLibrary.defining("MPI_Initialized").map(MpiAbi::new);
  }

  public long statusIgnore() {
    return family == Family.MPICH ? 1 : 0;
  }

  public long errorsReturn() {
    return handle(MPICH_ERRORS_RETURN, "ompi_mpi_errors_return", STANDARD_ERRORS_RETURN);
  }

  public long address(String symbol) {
    return addresses.computeIfAbsent(symbol, library::address);
  }

  /** Translates {@code GANTRY_MPI_COMM_WORLD}, or a communicator that was made an integer. */
  public long communicator(int handle) {
    if (handle == WORLD) {
      return handle(MPICH_WORLD, OPEN_MPI_WORLD, STANDARD_WORLD);
    }
    return switch (family) {
      case MPICH -> handle;
      case OPEN_MPI -> new NativeFunction(address("MPI_Comm_f2c")).call(handle);
      case STANDARD -> new NativeFunction(address("MPI_Comm_fromint")).call(handle);
    };
  }

  public long handleOf(Datatype type) {
    return handle(type.mpichHandle, type.openMpiSymbol, type.standardHandle);
  }

  public long handleOf(Reduction operation) {
    return handle(operation.mpichHandle, operation.openMpiSymbol, operation.standardHandle);
  }

  public int valueOf(ThreadLevel level) {
    return family == Family.STANDARD ? level.standardValue : level.classicValue;
  }

  /** Returns the highest level that one of the library's values allows. */
  public ThreadLevel threadLevel(int value) {
    ThreadLevel highest = ThreadLevel.SINGLE;
    for (ThreadLevel level : ThreadLevel.values()) {
      highest = valueOf(level) <= value ? level : highest;
    }
    return highest;
  }

  /** Translates a rank for the library. */
  public int rank(int rank) {
    return rank == PROC_NULL ? family.procNull : rank == ANY_SOURCE ? family.anySource : rank;
  }

  /** Translates a tag for the library. */
  public int tag(int tag) {
    return tag == ANY_TAG ? family.anyTag : tag;
  }

  public int sourceIn(MemorySegment status) {
    int source = status.getAtIndex(ValueLayout.JAVA_INT, family.sourceField);
    return source == family.procNull ? PROC_NULL : source == family.anySource ? ANY_SOURCE : source;
  }

  public int tagIn(MemorySegment status) {
    int tag = status.getAtIndex(ValueLayout.JAVA_INT, family.sourceField + 1L);
    return tag == family.anyTag ? ANY_TAG : tag;
  }

  private long handle(int ofMpich, String openMpiSymbol, int ofStandard) {
    return switch (family) {
      case MPICH -> ofMpich;
      case OPEN_MPI -> address(openMpiSymbol);
      case STANDARD -> ofStandard;
    };
  }

  /**
   * A library with the standard ABI may also have its maker's own symbols, so it is asked first.
   */
  private static Family familyOf(ProgramLibrary library) {
    if (library.has(STANDARD_VERSION) && standardVersion(library) == 1) {
      return Family.STANDARD;
    }
    if (library.has(OPEN_MPI_WORLD)) {
      return Family.OPEN_MPI;
    }
    if (library.has(MPICH_MARK)) {
      return Family.MPICH;
    }
    throw new OffloadException(
        ErrorCode.UNSUPPORTED,
        "the program's MPI has the ABI of neither MPICH, Open MPI nor MPI 5");
  }

  /** It may be called before MPI has started, and gives -1 where the ABI is the maker's own. */
  private static int standardVersion(ProgramLibrary library) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment version = arena.allocate(ValueLayout.JAVA_INT, 2);
      new NativeFunction(library.address(STANDARD_VERSION))
          .call(version.address(), version.address() + Integer.BYTES);
      return version.get(ValueLayout.JAVA_INT, 0);
    }
  }
}
