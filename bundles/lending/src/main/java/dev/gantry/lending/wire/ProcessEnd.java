package dev.gantry.lending.wire;

import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/** Ends this rank's process from any thread, without the exit handlers. */
public final class ProcessEnd {
  /**
   * A framework property that the C library sets: the address of what flushes the program's output.
   */
  private static final String PREPARE = "dev.gantry.program.end";

  private final @Nullable String prepare;

  public ProcessEnd(BundleContext context) {
    prepare = context.getProperty(PREPARE);
  }

  /** Reports a failure and exits, upon which mpiexec ends the other ranks. It never returns. */
  public OffloadException fail(OffloadException failure) {
    String rank =
        Stream.of("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID")
            .map(System::getenv)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("");
    System.err.println(
        "gantry: error: " + (rank.isEmpty() ? "" : "rank " + rank + ": ") + failure.getMessage());
    exit(1);
    return failure;
  }

  public void exit(int status) {
    if (prepare != null) {
      new NativeFunction(Long.parseLong(prepare)).call(0);
    }
    NativeFunction.libc("_exit").call(status);
  }
}
