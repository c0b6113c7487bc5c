package dev.gantry.openmp.binary;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.LoadedKernel;
import dev.gantry.core.LoadedProgram;
import dev.gantry.core.OpenDevice;
import dev.gantry.core.SizeClasses;
import dev.gantry.openmp.mapping.DataEnvironment;
import dev.gantry.spi.Global;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A binary on one device: its kernels, its variables, and its table for indirect calls. */
final class LoadedBinary {
  /** The device runtime's record, which the host fills in, and the offsets of its fields. */
  private static final String ENVIRONMENT = "__omp_rtl_device_environment";

  private static final int ENVIRONMENT_BYTES = 48;
  private static final int DEVICE_COUNT = 4;
  private static final int DEVICE_NUMBER = 8;
  private static final int INDIRECT_TABLE = 24;
  private static final int INDIRECT_COUNT = 32;
  private static final int PARALLELISM = 40;

  final Map<Long, LoadedKernel> kernels = new HashMap<>();

  private final LoadedProgram program;
  final OpenDevice device;
  private final DataEnvironment data;
  private final List<Long> variables = new ArrayList<>();
  private final TreeMap<Long, Long> indirect = new TreeMap<>();
  private long indirectTable;
  private long indirectTableBytes;

  LoadedBinary(LoadedProgram program, OpenDevice device, DataEnvironment data) {
    this.program = program;
    this.device = device;
    this.data = data;
  }

  void bind(OffloadEntry entry, boolean sharedMemory) {
    if (entry.isKernel()) {
      Optional<LoadedKernel> kernel = program.kernel(entry.name());
      if (kernel.isEmpty()) {
        throw missing("kernel", entry);
      }
      kernels.put(entry.hostAddress(), kernel.get());
    } else if (entry.isIndirect()) {
      bindIndirect(entry);
    } else if (!entry.isRequires()) {
      long deviceAddress = global(entry, entry.sizeBytes());
      if (sharedMemory) {
        // Such a variable is a pointer to the real one, which stays on the host.
        device.copyToDevice(deviceAddress, entry.hostAddress(), entry.sizeBytes());
      }
      if (data.addGlobal(entry.hostAddress(), entry.sizeBytes(), deviceAddress)) {
        variables.add(entry.hostAddress());
      }
    }
  }

  /** Tells the image's device runtime, if it has one, where it is. */
  void writeEnvironment(int deviceNumber, int deviceCount, DeviceInfo info) {
    Optional<Global> environment = program.global(ENVIRONMENT);
    if (environment.isEmpty()) {
      return;
    }
    if (environment.get().sizeBytes() != ENVIRONMENT_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          ENVIRONMENT
              + " has "
              + environment.get().sizeBytes()
              + " bytes, not "
              + ENVIRONMENT_BYTES);
    }
    try (Arena arena = Arena.ofConfined()) {
      writeIndirectTable(arena);
      long record = arena.allocate(ENVIRONMENT_BYTES).address();
      NativeMemory.putInt(record + DEVICE_COUNT, deviceCount);
      NativeMemory.putInt(record + DEVICE_NUMBER, deviceNumber);
      NativeMemory.putLong(record + INDIRECT_TABLE, indirectTable);
      NativeMemory.putLong(record + INDIRECT_COUNT, indirect.size());
      NativeMemory.putLong(record + PARALLELISM, info.computeUnits());
      device.copyToDevice(environment.get().deviceAddress(), record, ENVIRONMENT_BYTES);
    }
  }

  void unload() {
    for (long hostAddress : variables) {
      data.removeGlobal(hostAddress);
    }
    device.unload(program);
    if (indirectTable != 0) {
      device.pool(MemoryKind.DEVICE).release(indirectTable, indirectTableBytes);
    }
  }

  /**
   * The image has a variable that holds the device's function or vtable; a vtable gets an entry for
   * each slot.
   */
  private void bindIndirect(OffloadEntry entry) {
    try (Arena arena = Arena.ofConfined()) {
      long word = arena.allocate(Long.BYTES).address();
      device.copyToHost(word, global(entry, Long.BYTES), Long.BYTES);
      long spanBytes = entry.isVtable() ? entry.sizeBytes() : Long.BYTES;
      for (long offset = 0; offset < spanBytes; offset += Long.BYTES) {
        indirect.put(entry.hostAddress() + offset, NativeMemory.getLong(word) + offset);
      }
    }
  }

  /** Pairs of a host and a device address, sorted by the first. */
  private void writeIndirectTable(Arena arena) {
    if (indirect.isEmpty()) {
      return;
    }
    MemorySegment pairs = arena.allocate(2L * Long.BYTES * indirect.size());
    long at = pairs.address();
    for (Map.Entry<Long, Long> pair : indirect.entrySet()) {
      NativeMemory.putLong(at, pair.getKey());
      NativeMemory.putLong(at + Long.BYTES, pair.getValue());
      at += 2 * Long.BYTES;
    }
    indirectTableBytes = SizeClasses.blockBytes(pairs.byteSize(), 1);
    indirectTable = device.pool(MemoryKind.DEVICE).allocate(indirectTableBytes);
    device.copyToDevice(indirectTable, pairs.address(), pairs.byteSize());
  }

  private long global(OffloadEntry entry, long sizeBytes) {
    Optional<Global> global = program.global(entry.name());
    if (global.isEmpty()) {
      throw missing("variable", entry);
    }
    if (global.get().sizeBytes() < sizeBytes || sizeBytes < 0) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the variable "
              + entry.name()
              + " has "
              + sizeBytes
              + " bytes on the host but "
              + global.get().sizeBytes()
              + " in the device image");
    }
    return global.get().deviceAddress();
  }

  private static OffloadException missing(String kind, OffloadEntry entry) {
    return new OffloadException(
        ErrorCode.INVALID_BINARY,
        "the device image is corrupt or from another build: it lacks the "
            + kind
            + " "
            + entry.name());
  }
}
