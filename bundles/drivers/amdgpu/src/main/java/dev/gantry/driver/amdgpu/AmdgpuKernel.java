package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.SymbolKernel;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/** A kernel, and what its code object's metadata says of it. */
final class AmdgpuKernel extends SymbolKernel {
  private static final String AXES = "xyz";
  private static final long MAX_GRID_THREADS = 0xFFFFFFFFL;

  private final long object;
  private final int ownArgumentsBytes;
  private final int argumentsBytes;
  private final int groupBytes;
  private final long roomForSharedBytes;
  private final int privateBytes;
  private final int maxThreads;

  // The offsets of hidden arguments, or -1 for those that it does not have.
  private final int[] groupCountAt = new int[3];
  private final int[] groupSizeAt = new int[3];
  private final int axesAt;
  private final int sharedBytesAt;

  AmdgpuKernel(
      KernelSymbol symbol, long object, Map<?, ?> metadata, DeviceInfo device, long stackBytes) {
    super(symbol);
    this.object = object;
    argumentsBytes = Metadata.number(metadata, ".kernarg_segment_size");
    groupBytes = Metadata.number(metadata, ".group_segment_fixed_size");
    roomForSharedBytes = device.property(DeviceProperty.SHARED_BYTES_PER_GROUP) - groupBytes;
    maxThreads = Metadata.number(metadata, ".max_flat_workgroup_size");
    boolean stackIsUnknown = Boolean.TRUE.equals(metadata.get(".uses_dynamic_stack"));
    privateBytes =
        (int)
            Math.max(
                Metadata.number(metadata, ".private_segment_fixed_size"),
                stackIsUnknown ? stackBytes : 0);
    Map<String, Integer> hidden = new HashMap<>();
    int end = 0;
    for (Map<?, ?> argument : Metadata.maps(metadata, ".args")) {
      String kind = String.valueOf(argument.get(".value_kind"));
      int offset = Metadata.number(argument, ".offset");
      int sizeBytes = Metadata.number(argument, ".size");
      if ((long) offset + sizeBytes > argumentsBytes) {
        throw Metadata.corrupt("an argument of " + symbol.name() + " lies outside the others");
      }
      if (kind.startsWith("hidden_")) {
        hidden.put(kind + sizeBytes, offset);
      } else {
        end = Math.max(end, offset + sizeBytes);
      }
    }
    ownArgumentsBytes = end;
    Arrays.setAll(
        groupCountAt,
        axis -> hidden.getOrDefault("hidden_block_count_" + AXES.charAt(axis) + Integer.BYTES, -1));
    Arrays.setAll(
        groupSizeAt,
        axis -> hidden.getOrDefault("hidden_group_size_" + AXES.charAt(axis) + Short.BYTES, -1));
    axesAt = hidden.getOrDefault("hidden_grid_dims" + Short.BYTES, -1);
    sharedBytesAt = hidden.getOrDefault("hidden_dynamic_lds_size" + Integer.BYTES, -1);
  }

  @Override
  public OptionalInt maxThreadsPerGroup() {
    return OptionalInt.of(maxThreads);
  }

  @Override
  public OptionalInt preferredThreadsPerGroup(int dynamicSharedBytes) {
    return OptionalInt.of(dynamicSharedBytes > roomForSharedBytes ? 0 : maxThreads);
  }

  int argumentsBytes() {
    return argumentsBytes;
  }

  /**
   * A packet that does not fit would end the whole queue, so nothing is left to the GPU to refuse.
   */
  void requireFit(Launch launch) {
    boolean fits =
        (long) launch.threads(0) * launch.threads(1) * launch.threads(2) <= maxThreads
            && launch.dynamicSharedBytes() <= roomForSharedBytes
            && launch.argumentsBytes() >= ownArgumentsBytes
            && launch.argumentsBytes() < ownArgumentsBytes + Long.BYTES;
    for (int axis = 0; axis < 3; axis++) {
      fits &= (long) launch.groups(axis) * launch.threads(axis) <= MAX_GRID_THREADS;
    }
    if (!fits) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "cannot launch "
              + Launches.describe(this, launch)
              + ": it takes "
              + ownArgumentsBytes
              + " bytes of arguments, up to "
              + maxThreads
              + " threads in a group and "
              + roomForSharedBytes
              + " shared bytes, and fewer than 2^32 threads along an axis");
    }
  }

  /** Writes a packet without a completion signal, and the arguments that it points to. */
  void writeDispatch(MemorySegment packet, long arguments, Launch launch) {
    NativeMemory.copy(arguments, launch.argumentsAddress(), ownArgumentsBytes);
    NativeMemory.fill(arguments + ownArgumentsBytes, (byte) 0, argumentsBytes - ownArgumentsBytes);
    packet.fill((byte) 0).set(ValueLayout.JAVA_INT, 0, HardwareQueue.DISPATCH);
    int axes = 1;
    for (int axis = 0; axis < 3; axis++) {
      packet.set(
          ValueLayout.JAVA_SHORT,
          HsaAbi.hsa_kernel_dispatch_packet_t__workgroup_size_x + (long) axis * Short.BYTES,
          (short) launch.threads(axis));
      packet.set(
          ValueLayout.JAVA_INT,
          HsaAbi.hsa_kernel_dispatch_packet_t__grid_size_x + (long) axis * Integer.BYTES,
          launch.groups(axis) * launch.threads(axis));
      putHidden(arguments, groupCountAt[axis], launch.groups(axis), Integer.BYTES);
      putHidden(arguments, groupSizeAt[axis], launch.threads(axis), Short.BYTES);
      axes = launch.groups(axis) > 1 || launch.threads(axis) > 1 ? axis + 1 : axes;
    }
    putHidden(arguments, axesAt, axes, Short.BYTES);
    putHidden(arguments, sharedBytesAt, launch.dynamicSharedBytes(), Integer.BYTES);
    packet.set(
        ValueLayout.JAVA_INT,
        HsaAbi.hsa_kernel_dispatch_packet_t__private_segment_size,
        privateBytes);
    packet.set(
        ValueLayout.JAVA_INT,
        HsaAbi.hsa_kernel_dispatch_packet_t__group_segment_size,
        groupBytes + launch.dynamicSharedBytes());
    packet.set(ValueLayout.JAVA_LONG, HsaAbi.hsa_kernel_dispatch_packet_t__kernel_object, object);
    packet.set(
        ValueLayout.JAVA_LONG, HsaAbi.hsa_kernel_dispatch_packet_t__kernarg_address, arguments);
  }

  private static void putHidden(long arguments, int offset, int value, int sizeBytes) {
    if (offset >= 0 && sizeBytes == Integer.BYTES) {
      NativeMemory.putInt(arguments + offset, value);
    } else if (offset >= 0) {
      NativeMemory.segment(arguments + offset, Short.BYTES)
          .set(ValueLayout.JAVA_SHORT_UNALIGNED, 0, (short) value);
    }
  }
}
