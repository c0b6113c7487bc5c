package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A GPU as ROCr describes it, with the processor and memory pools that go with it. */
final class Agent {
  private static final String ISA_PREFIX = "amdgcn-amd-amdhsa--";
  private static final int TEXT_BYTES = 128;
  private static final long PCI_VENDOR = 0x1002;
  private static final long PREFERRED_THREADS = 256;
  private static final long MAX_GROUPS = 1 << 22;
  private static final int DEFAULT_TEAMS_PER_UNIT = 4;

  /** The kernels' clock, where ROCr is too old to say. */
  private static final long USUAL_TIMER_HERTZ = 100_000_000;

  final long handle;
  final long processor;
  final long devicePool;
  final long hostPool;
  final long argumentsPool;

  /** The targets whose code it runs, its own first, as in {@code gfx90a:sramecc+:xnack-}. */
  final List<String> targets = new ArrayList<>();

  Agent(long handle, long firstProcessor) {
    this.handle = handle;
    processor = optional(HsaAbi.HSA_AMD_AGENT_INFO_NEAREST_CPU, firstProcessor);
    devicePool = globalPool(handle, HsaAbi.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
    hostPool = globalPool(processor, HsaAbi.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
    argumentsPool = globalPool(processor, HsaAbi.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    for (long isa : Hsa.ITERATE_ISAS.collect(handle)) {
      long length = (int) Hsa.ISA_GET_INFO.info(isa, HsaAbi.HSA_ISA_INFO_NAME_LENGTH);
      targets.add(
          text(Hsa.ISA_GET_INFO, isa, HsaAbi.HSA_ISA_INFO_NAME, length).replace(ISA_PREFIX, ""));
    }
    if (targets.isEmpty()) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "ROCr knows no instruction set for a GPU");
    }
  }

  /** Lists the GPUs, in ROCr's order. */
  static List<Agent> all() {
    long[] agents = Hsa.ITERATE_AGENTS.collect(0);
    long processor =
        Arrays.stream(agents)
            .filter(agent -> isOfType(agent, HsaAbi.HSA_DEVICE_TYPE_CPU))
            .findFirst()
            .orElse(0);
    return Arrays.stream(agents)
        .filter(agent -> isOfType(agent, HsaAbi.HSA_DEVICE_TYPE_GPU))
        .mapToObj(gpu -> new Agent(gpu, processor))
        .toList();
  }

  /** Code may leave a feature open; one that it names has to be set so. */
  boolean runs(String arch) {
    List<String> wanted = List.of(arch.split(":", -1));
    return targets.stream()
        .map(target -> List.of(target.split(":", -1)))
        .anyMatch(own -> own.getFirst().equals(wanted.getFirst()) && own.containsAll(wanted));
  }

  String chip() {
    return targets.getFirst().split(":", -1)[0];
  }

  boolean reaches(Agent owner) {
    return mayUse(handle, owner.devicePool);
  }

  /** Tells whether the host can write to all of its memory, as through a large BAR. */
  boolean isOpenToHost() {
    return mayUse(processor, devicePool);
  }

  private static boolean mayUse(long agent, long pool) {
    long out = OutWords.cleared(0);
    Hsa.AGENT_POOL_GET_INFO.call(agent, pool, HsaAbi.HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, out, 0);
    return NativeMemory.getInt(out) != HsaAbi.HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  }

  long number(int property) {
    return Integer.toUnsignedLong((int) Hsa.AGENT_GET_INFO.info(handle, property));
  }

  DeviceInfo describe(int index, Settings settings) {
    long units = number(HsaAbi.HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
    long lanes = number(HsaAbi.HSA_AGENT_INFO_WAVEFRONT_SIZE);
    boolean retriesFaults = targets.getFirst().contains(":xnack+");
    boolean mapsInPlace = settings.flag("OMPX_APU_MAPS", isApu()) && retriesFaults;
    Map<DeviceProperty, Long> known = new HashMap<>();
    known.put(
        DeviceProperty.MAX_THREADS_PER_GROUP, number(HsaAbi.HSA_AGENT_INFO_WORKGROUP_MAX_SIZE));
    known.put(
        DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT,
        lanes * number(HsaAbi.HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU));
    known.put(DeviceProperty.MAX_GROUPS, MAX_GROUPS - 1);
    known.put(DeviceProperty.THREADS_PER_WARP, lanes);
    known.put(DeviceProperty.SHARED_BYTES_PER_GROUP, groupBytes());
    known.put(DeviceProperty.CLOCK_MHZ, number(HsaAbi.HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY));
    known.put(
        DeviceProperty.MEMORY_CLOCK_MHZ, number(HsaAbi.HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY));
    known.put(
        DeviceProperty.PREFERRED_GROUPS,
        units
            * settings.number("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", DEFAULT_TEAMS_PER_UNIT, 1, 1024));
    known.put(DeviceProperty.PREFERRED_THREADS_PER_GROUP, PREFERRED_THREADS);
    known.put(
        DeviceProperty.TIMER_HERTZ,
        optional(HsaAbi.HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, USUAL_TIMER_HERTZ));
    known.put(DeviceProperty.MAPS_IN_PLACE, mapsInPlace ? 1L : 0L);
    known.put(DeviceProperty.VENDOR_ID, PCI_VENDOR);
    String uuid = text(Hsa.AGENT_GET_INFO, handle, HsaAbi.HSA_AMD_AGENT_INFO_UUID, TEXT_BYTES);
    String name =
        text(Hsa.AGENT_GET_INFO, handle, HsaAbi.HSA_AMD_AGENT_INFO_PRODUCT_NAME, TEXT_BYTES);
    return new DeviceInfo(
        index,
        // A chip without a serial number says GPU-XX.
        uuid.endsWith("-XX") ? "amdgpu-" + index : uuid,
        name.isBlank() ? chip() : name,
        "AMD",
        DeviceInfo.Kind.GPU,
        targets.getFirst(),
        Hsa.POOL_GET_INFO.info(devicePool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_SIZE),
        (int) units,
        retriesFaults,
        known);
  }

  /**
   * ROCr says so from version 1.5 of its extension. Before, gfx942's lowest bit tells MI300A from
   * X.
   */
  private boolean isApu() {
    long major = systemNumber(HsaAbi.HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR);
    if (major > 1
        || (major == 1 && systemNumber(HsaAbi.HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR) >= 5)) {
      long flags = Hsa.AGENT_GET_INFO.info(handle, HsaAbi.HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES);
      // The constant is the number of a bit, as hsa_flag_isset64 takes it.
      return (flags >> HsaAbi.HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU & 1) != 0;
    }
    return chip().equals("gfx940")
        || (chip().equals("gfx942") && number(HsaAbi.HSA_AMD_AGENT_INFO_CHIP_ID) % 2 == 0);
  }

  private long groupBytes() {
    return Arrays.stream(Hsa.ITERATE_POOLS.collect(handle))
        .filter(
            pool ->
                (int) Hsa.POOL_GET_INFO.info(pool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_SEGMENT)
                    == HsaAbi.HSA_AMD_SEGMENT_GROUP)
        .map(pool -> Hsa.POOL_GET_INFO.info(pool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_SIZE))
        .max()
        .orElse(0);
  }

  private long optional(int property, long fallback) {
    long out = OutWords.cleared(0);
    boolean known =
        (int) Hsa.AGENT_GET_INFO.value(handle, property, out, 0, 0) == HsaAbi.HSA_STATUS_SUCCESS;
    return known && NativeMemory.getLong(out) != 0 ? NativeMemory.getLong(out) : fallback;
  }

  /** Returns 0 for a property that this ROCr does not know. */
  private static long systemNumber(int property) {
    long out = OutWords.cleared(0);
    return (int) Hsa.SYSTEM_GET_INFO.value(property, out, 0, 0, 0) == HsaAbi.HSA_STATUS_SUCCESS
        ? NativeMemory.getLong(out)
        : 0;
  }

  private static boolean isOfType(long agent, int type) {
    return (int) Hsa.AGENT_GET_INFO.info(agent, HsaAbi.HSA_AGENT_INFO_DEVICE) == type;
  }

  private static long globalPool(long agent, int flag) {
    for (long pool : Hsa.ITERATE_POOLS.collect(agent)) {
      if ((int) Hsa.POOL_GET_INFO.info(pool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_SEGMENT)
              == HsaAbi.HSA_AMD_SEGMENT_GLOBAL
          && (byte)
                  Hsa.POOL_GET_INFO.info(
                      pool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)
              != 0
          && (Hsa.POOL_GET_INFO.info(pool, HsaAbi.HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS) & flag)
              != 0) {
        return pool;
      }
    }
    throw new OffloadException(
        ErrorCode.UNSUPPORTED, "ROCr offers no memory pool with flag " + flag);
  }

  private static String text(Hsa getter, long object, int property, long maxBytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(maxBytes + 1);
      getter.call(object, property, text.address(), 0, 0);
      return text.getString(0);
    }
  }
}
