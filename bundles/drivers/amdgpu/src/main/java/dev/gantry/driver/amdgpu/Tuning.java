package dev.gantry.driver.amdgpu;

import dev.gantry.spi.Settings;

/** The driver's settings. docs/amdgpu.md says what each does. */
final class Tuning {
  private static final String LLVM = "LIBOMPTARGET_AMDGPU_";
  private static final String OURS = "GANTRY_AMDGPU_";

  /** ROCr ends a queue whose kernel wants more. */
  private static final long MAX_WAVE_SCRATCH_BYTES = 8191 << 10;

  final int queues;
  final int queuePackets;
  final boolean tracksDepth;
  final boolean tracksPipes;
  final int initialSignals;
  final long busyWaitNanos;
  final boolean spreadsCopies;
  final long maxStagedBytes;
  final long shaderCopyBytes;
  final int batchPackets;
  final boolean virtualHeap;
  final boolean argumentsOnDevice;
  final long stackBytes;

  Tuning(Settings settings, Agent agent) {
    queues = (int) settings.number(LLVM + "NUM_HSA_QUEUES", 4, 1, 128);
    queuePackets = (int) settings.number(LLVM + "HSA_QUEUE_SIZE", 512, 1, 1 << 20);
    tracksDepth = settings.flag(LLVM + "HSA_QUEUE_BUSY_TRACKING", true);
    tracksPipes = settings.flag(OURS + "PIPE_TRACKING", true);
    initialSignals = (int) settings.number(LLVM + "NUM_INITIAL_HSA_SIGNALS", 0, 0, 4096);
    busyWaitNanos =
        1000 * settings.number(LLVM + "STREAM_BUSYWAIT", 2_000_000, 0, Integer.MAX_VALUE);
    spreadsCopies = settings.flag(LLVM + "USE_MULTIPLE_SDMA_ENGINES", true);
    maxStagedBytes = settings.size(LLVM + "MAX_ASYNC_COPY_BYTES", Long.MAX_VALUE);
    shaderCopyBytes = settings.size(OURS + "SHADER_COPY_SIZE", 16 << 10);
    batchPackets = (int) settings.number(OURS + "GRAPH_BATCH", 256, 1, 1 << 20);
    virtualHeap = settings.flag(OURS + "VIRTUAL_HEAP", false);
    // HIP does so by default on this family alone.
    argumentsOnDevice =
        settings.flag(OURS + "DEVICE_ARGUMENTS", agent.chip().startsWith("gfx94"))
            && agent.isOpenToHost();
    stackBytes =
        Math.min(
            settings.size("LIBOMPTARGET_STACK_SIZE", 16 << 10),
            MAX_WAVE_SCRATCH_BYTES / agent.number(HsaAbi.HSA_AGENT_INFO_WAVEFRONT_SIZE));
  }
}
