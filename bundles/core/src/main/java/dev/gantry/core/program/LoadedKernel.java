package dev.gantry.core.program;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A kernel of a {@link LoadedProgram}. */
public final class LoadedKernel {
  private final @Nullable RpcLink rpc;

  private final String name;
  private final String label;
  private final Optional<List<ParameterType>> parameters;
  private @Nullable Kernel current;

  LoadedKernel(String name, Kernel kernel, @Nullable RpcLink rpc) {
    this.name = name;
    label = "kernel " + name;
    this.rpc = rpc;
    parameters = kernel.parameters().map(List::copyOf);
    current = kernel;
  }

  public String name() {
    return name;
  }

  /** Returns the parameters' types, if the image describes them. */
  public Optional<List<ParameterType>> parameters() {
    return parameters;
  }

  /** Returns the most threads that a group of it can have. The caller is inside the gate. */
  public int maxThreads(DeviceInfo device) {
    return current()
        .maxThreadsPerGroup()
        .orElse((int) device.property(DeviceProperty.MAX_THREADS_PER_GROUP));
  }

  /** Returns the best size of a group, or 0 if none fits. The caller is inside the gate. */
  public int preferredThreads(DeviceInfo device, long dynamicSharedBytes) {
    return dynamicSharedBytes > device.property(DeviceProperty.SHARED_BYTES_PER_GROUP)
        ? 0
        : current()
            .preferredThreadsPerGroup((int) dynamicSharedBytes)
            .orElseGet(() -> maxThreads(device));
  }

  /** Returns the driver's object, which is good until the caller leaves the gate. */
  public Kernel current() {
    Kernel kernel = current;
    if (kernel == null) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_HANDLE, "the kernel " + name + " was unloaded");
    }
    return kernel;
  }

  /** Returns null unless its image calls the host. */
  public @Nullable RpcLink rpc() {
    return rpc;
  }

  /** Counts a launch of a kernel that calls the host. See {@link RpcLink#begin}. */
  public RpcService.Session beginRpc() {
    return Objects.requireNonNull(rpc).begin(label);
  }

  void switchTo(@Nullable Kernel adopted) {
    current = adopted;
  }
}
