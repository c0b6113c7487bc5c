package dev.gantry.driver.levelzero;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** A GPU as the loader describes it, before it is opened. */
final class Adapter {
  private static final long INTEL = 0x8086;
  private static final long PREFERRED_THREADS = 256;
  private static final long PREFERRED_GROUPS_PER_UNIT = 16;

  /** A group of like engines, each of which runs command lists. */
  record Engines(int ordinal, int count) {}

  final long driver;
  final long device;
  private final Arena arena = Arena.ofAuto();
  private final Struct general;

  private Adapter(long driver, long device) {
    this.driver = driver;
    this.device = device;
    general =
        Struct.of(
            arena, ZeAbi.ze_device_properties_t__, ZeAbi.ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
    Ze.DEVICE_GET_PROPERTIES.call(device, general.address(), 0);
  }

  /** Lists the GPUs of all drivers that the loader has found, or throws why there are none. */
  static List<Adapter> all() {
    Ze.bind(new VendorLibrary("libze_loader.so.1", "the Level Zero loader"));
    NativeFunction keepJvmFirst =
        VendorLibrary.statelessInBundle(Adapter.class, "libgantry-levelzero.so")
            .function("keep_jvm_first");
    keepJvmFirst.call(0);
    int status = Ze.INIT.status(ZeAbi.ZE_INIT_FLAG_GPU_ONLY, 0, 0, 0, 0, 0);
    keepJvmFirst.call(0);
    if (status == ZeAbi.ZE_RESULT_ERROR_UNINITIALIZED) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "no Level Zero driver is installed, or none sees a GPU ("
              + Ze.INIT.failure(status).getMessage()
              + ")");
    } else if (status != ZeAbi.ZE_RESULT_SUCCESS) {
      throw Ze.INIT.failure(status);
    }
    List<Adapter> gpus = new ArrayList<>();
    for (long driver : handles(0)) {
      for (long device : handles(driver)) {
        Adapter adapter = new Adapter(driver, device);
        if (adapter.general.u32(ZeAbi.ze_device_properties_t__type) == ZeAbi.ZE_DEVICE_TYPE_GPU) {
          gpus.add(adapter);
        }
      }
    }
    if (gpus.isEmpty()) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "Level Zero's drivers see no GPU");
    }
    return gpus;
  }

  DeviceInfo describe(int index) {
    List<Struct> memories =
        list(
            Ze.DEVICE_GET_MEMORY_PROPERTIES,
            ZeAbi.ze_device_memory_properties_t__,
            ZeAbi.ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
    long vendor = general.u32(ZeAbi.ze_device_properties_t__vendorId);
    ByteBuffer uuid = general.bytes().asSlice(ZeAbi.ze_device_properties_t__uuid).asByteBuffer();
    Map<DeviceProperty, Long> properties = groupLimits();
    properties.put(DeviceProperty.VENDOR_ID, vendor);
    properties.put(DeviceProperty.MIGRATES_WHOLE_ALLOCATIONS, 1L);
    properties.put(
        DeviceProperty.CLOCK_MHZ, general.u32(ZeAbi.ze_device_properties_t__coreClockRate));
    // Allocations go to the first memory.
    long memoryBytes = 0;
    if (!memories.isEmpty()) {
      Struct first = memories.getFirst();
      memoryBytes = first.u64(ZeAbi.ze_device_memory_properties_t__totalSize);
      properties.put(
          DeviceProperty.MEMORY_CLOCK_MHZ,
          first.u32(ZeAbi.ze_device_memory_properties_t__maxClockRate));
    }
    return new DeviceInfo(
        index,
        "GPU-" + new UUID(uuid.getLong(), uuid.getLong()),
        general.bytes().getString(ZeAbi.ze_device_properties_t__name),
        vendor == INTEL ? "Intel" : "vendor 0x" + Long.toHexString(vendor),
        DeviceInfo.Kind.GPU,
        LevelZeroDriver.TRIPLE,
        memoryBytes,
        (int) subslices(),
        false,
        properties);
  }

  long maxAllocationBytes() {
    return general.u64(ZeAbi.ze_device_properties_t__maxMemAllocSize);
  }

  long timerHertz() {
    return general.u64(ZeAbi.ze_device_properties_t__timerResolution);
  }

  int timerBits() {
    return (int) general.u32(ZeAbi.ze_device_properties_t__timestampValidBits);
  }

  /** Finds the first engines that have one ability, and lack another. */
  Optional<Engines> engines(int withFlag, int withoutFlag) {
    List<Struct> groups =
        list(
            Ze.DEVICE_GET_COMMAND_QUEUE_GROUP_PROPERTIES,
            ZeAbi.ze_command_queue_group_properties_t__,
            ZeAbi.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    for (int ordinal = 0; ordinal < groups.size(); ordinal++) {
      Struct group = groups.get(ordinal);
      long flags = group.u32(ZeAbi.ze_command_queue_group_properties_t__flags);
      int count = (int) group.u32(ZeAbi.ze_command_queue_group_properties_t__numQueues);
      if ((flags & (withFlag | withoutFlag)) == withFlag && count > 0) {
        return Optional.of(new Engines(ordinal, count));
      }
    }
    return Optional.empty();
  }

  /** A group runs on one subslice. */
  private long subslices() {
    return general.u32(ZeAbi.ze_device_properties_t__numSlices)
        * general.u32(ZeAbi.ze_device_properties_t__numSubslicesPerSlice);
  }

  private Map<DeviceProperty, Long> groupLimits() {
    Struct compute =
        Struct.of(
            arena,
            ZeAbi.ze_device_compute_properties_t__,
            ZeAbi.ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    Ze.DEVICE_GET_COMPUTE_PROPERTIES.call(device, compute.address(), 0);
    long maxThreads = compute.u32(ZeAbi.ze_device_compute_properties_t__maxTotalGroupSize);
    long lanes = 0;
    for (int at = 0;
        at < compute.u32(ZeAbi.ze_device_compute_properties_t__numSubGroupSizes);
        at++) {
      lanes =
          Math.max(
              lanes,
              compute.u32(
                  ZeAbi.ze_device_compute_properties_t__subGroupSizes + at * Integer.BYTES));
    }
    Map<DeviceProperty, Long> limits = new EnumMap<>(DeviceProperty.class);
    limits.put(DeviceProperty.MAX_THREADS_PER_GROUP, maxThreads);
    limits.put(DeviceProperty.THREADS_PER_WARP, lanes);
    limits.put(
        DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT,
        lanes
            * general.u32(ZeAbi.ze_device_properties_t__numThreadsPerEU)
            * general.u32(ZeAbi.ze_device_properties_t__numEUsPerSubslice));
    limits.put(
        DeviceProperty.SHARED_BYTES_PER_GROUP,
        compute.u32(ZeAbi.ze_device_compute_properties_t__maxSharedLocalMemory));
    limits.put(
        DeviceProperty.MAX_GROUPS,
        Math.min(
            Integer.MAX_VALUE, compute.u32(ZeAbi.ze_device_compute_properties_t__maxGroupCountX)));
    limits.put(DeviceProperty.PREFERRED_GROUPS, subslices() * PREFERRED_GROUPS_PER_UNIT);
    limits.put(DeviceProperty.PREFERRED_THREADS_PER_GROUP, Math.min(maxThreads, PREFERRED_THREADS));
    return limits;
  }

  private List<Struct> list(Ze getter, int sizeBytes, int type) {
    long count = OutWords.cleared(0);
    getter.call(device, count, 0);
    List<Struct> structs = Struct.array(arena, sizeBytes, type, NativeMemory.getInt(count));
    if (!structs.isEmpty()) {
      getter.call(device, count, structs.getFirst().address());
    }
    return structs.subList(0, NativeMemory.getInt(count));
  }

  /** Returns a driver's devices, or for 0 the drivers. */
  private static long[] handles(long driver) {
    long count = OutWords.cleared(0);
    getHandles(driver, count, 0);
    try (Arena scratch = Arena.ofConfined()) {
      MemorySegment handles = scratch.allocate(ValueLayout.JAVA_LONG, NativeMemory.getInt(count));
      getHandles(driver, count, handles.address());
      return Arrays.copyOf(handles.toArray(ValueLayout.JAVA_LONG), NativeMemory.getInt(count));
    }
  }

  private static void getHandles(long driver, long countAddress, long handlesAddress) {
    if (driver == 0) {
      Ze.DRIVER_GET.call(countAddress, handlesAddress, 0);
    } else {
      Ze.DEVICE_GET.call(driver, countAddress, handlesAddress);
    }
  }
}
