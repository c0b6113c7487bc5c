package dev.gantry.driver.cuda;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.RecordedBatch;
import dev.gantry.driver.kit.StreamDevice;
import dev.gantry.driver.kit.internal.BitcodeCompiler;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Interop;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** An open GPU. */
final class CudaDevice extends StreamDevice<CudaStream>
    implements Pinning, PeerCopy, Interop, Batching, Handover {
  // OpenMP's numbers for the two interfaces and their vendor.
  private static final int RUNTIME_API = 1;
  private static final int DRIVER_API = 2;
  private static final int VENDOR = 11;

  final CudaContext context;
  final CudaMemory memory;
  final CudaEvents events;
  final Limits limits;

  private final Settings settings;
  private final Set<Integer> connected = ConcurrentHashMap.newKeySet();

  CudaDevice(DeviceInfo info, Settings settings) {
    super("gantry-cuda-" + info.index());
    this.settings = settings;
    context = new CudaContext(info);
    memory = new CudaMemory(context);
    events = new CudaEvents(context);
    try {
      limits = new Limits(context, settings);
    } catch (OffloadException failure) {
      context.close();
      throw failure;
    }
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return memory.allocate(kind, sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    memory.free(kind, address);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return CudaProgram.load(
        this, BitcodeCompiler.machineCode(image, context.info.target(), settings));
  }

  @Override
  protected CudaStream newStream() {
    return new CudaStream(this);
  }

  @Override
  public Optional<OffloadException> fault() {
    return Optional.ofNullable(context.fault());
  }

  @Override
  public void close() {
    staged.close();
    events.close();
    context.close();
  }

  @Override
  public long pin(long hostAddress, long sizeBytes) {
    return memory.pin(hostAddress, sizeBytes);
  }

  @Override
  public void unpin(long hostAddress, long sizeBytes) {
    memory.unpin(hostAddress);
  }

  /** CUDA copies between any two of its devices; it goes directly if they have been introduced. */
  @Override
  public boolean connect(DeviceInfo peer) {
    if (connected.contains(peer.index())) {
      return true;
    }
    CudaContext other = new CudaContext(peer);
    try {
      if ((int) Cuda.DEVICE_CAN_ACCESS_PEER.result(context.device, other.device) != 0) {
        int status = context.status(Cuda.CTX_ENABLE_PEER_ACCESS, other.handle, 0, 0, 0, 0, 0);
        if (status != CudaAbi.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
            && status != CudaAbi.CUDA_ERROR_TOO_MANY_PEERS) {
          context.check(Cuda.CTX_ENABLE_PEER_ACCESS, status);
        }
      }
    } finally {
      other.close();
    }
    connected.add(peer.index());
    return true;
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    return List.of(
        new ForeignRuntime(
            RUNTIME_API, "cuda", VENDOR, "nvidia", 0, context.device, context.handle),
        new ForeignRuntime(
            DRIVER_API, "cuda_driver", VENDOR, "nvidia", 0, context.device, context.handle));
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return share(queue).handle;
  }

  @Override
  public Batch record(Consumer<Commands> commands) {
    return new RecordedBatch(commands, memory::isPageable, piece -> new CudaGraph(this, piece));
  }

  @Override
  public String format() {
    return "gantry-cuda-1";
  }

  @Override
  public Map<String, Object> describe(Program program) {
    return ((CudaProgram) program).describe();
  }

  @Override
  public Program adopt(Map<String, Object> description) {
    return CudaProgram.adopt(this, description);
  }

  /** The other version holds the primary context too, and with it all memory and modules. */
  @Override
  public void abandon() {
    close();
  }
}
