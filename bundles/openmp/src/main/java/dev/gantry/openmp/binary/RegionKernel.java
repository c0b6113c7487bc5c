package dev.gantry.openmp.binary;

import dev.gantry.OffloadException;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.spi.tool.Image;
import org.jspecify.annotations.Nullable;

/** The kernel of a target region, on one device. Use it inside the gate. */
public final class RegionKernel {
  private record Occupancy(int threads, int sharedBytes, int teams) {}

  private final LoadedKernel kernel;
  private final LoadedBinary binary;
  private final DeviceRuntime runtime;
  private volatile @Nullable KernelEnvironment environment;
  private volatile @Nullable Occupancy occupancy;
  private volatile @Nullable Boolean inGpuStyle;

  RegionKernel(LoadedKernel kernel, LoadedBinary binary, DeviceRuntime runtime) {
    this.binary = binary;
    this.kernel = kernel;
    this.runtime = runtime;
  }

  public String name() {
    return kernel.name();
  }

  public Image image() {
    return binary.shown();
  }

  public LoadedKernel loaded() {
    return kernel;
  }

  /** Reads it from the device at the first launch, as most kernels of a large program have none. */
  public KernelEnvironment environment() {
    KernelEnvironment known = environment;
    if (known == null) {
      environment = known = runtime.environmentOf(kernel);
    }
    return known;
  }

  /** Returns how many teams of a size a compute unit runs at once, or 0 if that is not known. */
  public int teamsPerComputeUnit(int threads, int sharedBytes) {
    Occupancy known = occupancy;
    if (known == null || known.threads() != threads || known.sharedBytes() != sharedBytes) {
      int teams = kernel.current().groupsPerComputeUnit(threads, sharedBytes).orElse(0);
      occupancy = known = new Occupancy(threads, sharedBytes, teams);
    }
    return known.teams();
  }

  /** Tells whether a processor's kernel reads its launch environment, as flang's do. */
  public boolean isInGpuStyle() {
    Boolean known = inGpuStyle;
    if (known == null) {
      inGpuStyle = known = runtime.environmentRecord(kernel).isPresent();
    }
    return known;
  }

  public LaunchEnvironments launchEnvironments() {
    return runtime.launchEnvironments();
  }

  /** Replaces a failure with the device runtime's own account, if it has given one. */
  public OffloadException explain(OffloadException failure) {
    return runtime.explain(failure);
  }
}
