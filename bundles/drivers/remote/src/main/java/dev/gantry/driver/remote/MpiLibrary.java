package dev.gantry.driver.remote;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.mpi.MpiAbi;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.Stream;

/** Finds and loads the MPI that belongs to this process's launcher. */
final class MpiLibrary {
  private static final String LIBRARY = "GANTRY_MPI_LIBRARY";
  private static final int LAZY_AND_GLOBAL = 0x101;
  private static final String CRAY_GPU_SUPPORT = "MPICH_GPU_SUPPORT_ENABLED";

  private static final List<String> OPEN_MPI = List.of("libmpi.so.40");
  private static final List<String> MPICH = List.of("libmpich.so.12", "libmpi.so.12");
  private static final List<String> STANDARD = List.of("libmpi_abi.so.1", "libmpi_abi.so.0");

  /** Cray builds its MPICH once for each compiler, and any of them serves a caller in C. */
  private static final List<String> CRAY =
      List.of(
          "libmpi_cray.so.12", "libmpi_gnu.so.12", "libmpi_gnu_123.so.12", "libmpi_gnu_91.so.12");

  private MpiLibrary() {}

  /**
   * Loads it for a program that has not asked for servers, and so can do without. The failure is
   * then only why the driver has no devices, and is printed if the user has named the library.
   */
  static void requireForUnaskedJoin(Settings settings) {
    try {
      load(settings);
    } catch (OffloadException failure) {
      if (failure.code() == ErrorCode.NOT_FOUND && settings.text(LIBRARY).isPresent()) {
        System.err.println("gantry: warning: no remote devices: " + failure.getMessage());
      }
      throw failure;
    }
  }

  /** Loads it, or throws {@link ErrorCode#NOT_FOUND}. */
  static MpiAbi load(Settings settings) {
    List<String> names = settings.text(LIBRARY).map(List::of).orElseGet(MpiLibrary::usualNames);
    // These keep MPI's transports from taking the JVM's harmless faults for crashes.
    setVariable("UCX_ERROR_SIGNALS", "", false);
    setVariable("UCX_DEBUG_SIGNO", "0", false);
    setVariable("OMPI_MCA_opal_signal", "", false);
    try (Arena arena = Arena.ofConfined()) {
      for (String name : names) {
        if (NativeFunction.libc("dlopen").call(arena.allocateFrom(name).address(), LAZY_AND_GLOBAL)
            != 0) {
          return MpiAbi.ofProcess()
              .orElseThrow(() -> settings.invalid(LIBRARY, "a library of MPI's"));
        }
      }
    }
    throw new OffloadException(
        ErrorCode.NOT_FOUND,
        "cannot load "
            + String.join(" or ", names)
            + "; set "
            + LIBRARY
            + " to the library that belongs to the job's launcher");
  }

  /**
   * Starts MPI by a caller's action. Where the site has turned on its support for GPU memory,
   * Cray's aborts without a further library. Gantry gives MPI only host memory.
   */
  static void withoutGpuSupport(Runnable start) {
    String usual = System.getenv(CRAY_GPU_SUPPORT);
    if (usual == null) {
      start.run();
      return;
    }
    setVariable(CRAY_GPU_SUPPORT, "0", true);
    try {
      start.run();
    } finally {
      setVariable(CRAY_GPU_SUPPORT, usual, true);
    }
  }

  /** Open MPI speaks only PMIx, and the others can be built to. Cray's launchers are PALS. */
  private static List<String> usualNames() {
    Stream<List<String>> families;
    if (System.getenv("OMPI_COMM_WORLD_SIZE") != null) {
      families = Stream.of(OPEN_MPI, STANDARD);
    } else if (System.getenv("PALS_RANKID") != null) {
      families = Stream.of(CRAY, MPICH, STANDARD);
    } else if (System.getenv("PMIX_RANK") != null && System.getenv("PMI_RANK") == null) {
      families = Stream.of(OPEN_MPI, MPICH, STANDARD, CRAY);
    } else {
      families = Stream.of(MPICH, STANDARD, CRAY);
    }
    return families.flatMap(List::stream).toList();
  }

  private static void setVariable(String name, String value, boolean replaces) {
    try (Arena arena = Arena.ofConfined()) {
      NativeFunction.libc("setenv")
          .call(
              arena.allocateFrom(name).address(),
              arena.allocateFrom(value).address(),
              replaces ? 1 : 0);
    }
  }
}
