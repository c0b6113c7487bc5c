package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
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
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open GPU. */
final class AmdgpuDevice extends StreamDevice<AmdgpuStream>
    implements Pinning, PeerCopy, Priorities, Interop, Batching, Handover {
  // OpenMP's numbers for HSA and for its vendor.
  private static final int RUNTIME = 7;
  private static final int VENDOR = 1;

  final DeviceInfo info;
  final Agent agent;
  final Tuning tuning;
  final Faults faults;
  final AmdgpuMemory memory;
  final Steps steps;
  final HardwareQueues queues;
  final CopyEngines engines;
  final ArgumentMemory arguments;
  final @Nullable MoveKernels moves;

  private final List<Agent> agents;
  private final Settings settings;

  AmdgpuDevice(DeviceInfo info, List<Agent> agents, Settings settings) {
    super("gantry-amdgpu-" + info.index());
    this.info = info;
    this.agents = agents;
    this.settings = settings;
    agent = agents.get(info.index());
    tuning = new Tuning(settings, agent);
    faults = new Faults(info, agent.handle);
    queues = new HardwareQueues(agent, tuning, faults);
    engines = new CopyEngines(tuning);
    memory = new AmdgpuMemory(info, agents, tuning.virtualHeap);
    arguments = new ArgumentMemory(memory, tuning.argumentsOnDevice);
    steps = new Steps(agent.handle, arguments, queues, faults, tuning);
    moves = MoveKernels.load(this);
  }

  long agentOf(DeviceInfo gpu) {
    return agents.get(gpu.index()).handle;
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return memory.allocate(kind, sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    memory.free(kind, address, sizeBytes);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return AmdgpuProgram.load(
        this, BitcodeCompiler.machineCode(image, agent.chip(), settings).bytes());
  }

  @Override
  protected AmdgpuStream newStream() {
    return new AmdgpuStream(this, Priority.NORMAL);
  }

  @Override
  public Queue createQueue(Priority priority) {
    return queueOn(new AmdgpuStream(this, priority));
  }

  @Override
  public Optional<OffloadException> fault() {
    return Optional.ofNullable(faults.fault());
  }

  /** A virtual heap's records are this version's own. */
  @Override
  public <T> Optional<T> extension(Class<T> type) {
    return type == Handover.class && memory.hasHeap() ? Optional.empty() : super.extension(type);
  }

  @Override
  public void close() {
    staged.close();
    queues.close();
    if (moves != null) {
      moves.close();
    }
    steps.close();
    arguments.close();
    memory.close();
  }

  @Override
  public long pin(long hostAddress, long sizeBytes) {
    return memory.pin(hostAddress, sizeBytes);
  }

  @Override
  public void unpin(long hostAddress, long sizeBytes) {
    memory.unpin(hostAddress);
  }

  /** Each allocation is opened to all that can reach it. */
  @Override
  public boolean connect(DeviceInfo peer) {
    return agent.reaches(agents.get(peer.index()));
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    return List.of(new ForeignRuntime(RUNTIME, "hsa", VENDOR, "amd", 0, agent.handle, 0));
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return share(queue).shareQueue();
  }

  @Override
  public Batch record(Consumer<Commands> commands) {
    return new RecordedBatch(
        commands,
        address -> memory.reachable(address, 1) == 0,
        piece -> new PacketBatch(this, piece));
  }

  @Override
  public String format() {
    return "gantry-amdgpu-1";
  }

  @Override
  public Map<String, Object> describe(Program program) {
    return ((AmdgpuProgram) program).describe();
  }

  @Override
  public Program adopt(Map<String, Object> description) {
    return AmdgpuProgram.adopt(this, description);
  }

  /** Allocations and executables are ROCr's, and stay. */
  @Override
  public void abandon() {
    close();
  }
}
