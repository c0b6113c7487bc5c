package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Messages;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Allocations at any alignment, which ROCr's own records are enough to free. */
final class AmdgpuMemory {
  static final long PAGE_BYTES = 4096;

  private final HostRanges pins = new HostRanges();

  /** Looking here spares each staged copy a question to ROCr. */
  private final HostRanges hostAllocations = new HostRanges();

  private final Agent agent;
  private final DeviceInfo info;

  /** The handles of all GPUs, and of those that can reach this one's memory, itself among them. */
  private final MemorySegment everyGpu;

  private final MemorySegment peers;
  private final @Nullable VirtualHeap heap;

  AmdgpuMemory(DeviceInfo info, List<Agent> agents, boolean virtualHeap) {
    this.info = info;
    Agent own = agents.get(info.index());
    agent = own;
    long[] reaching =
        agents.stream()
            .filter(each -> each.equals(own) || each.reaches(own))
            .mapToLong(each -> each.handle)
            .toArray();
    everyGpu =
        Arena.ofAuto()
            .allocateFrom(
                ValueLayout.JAVA_LONG, agents.stream().mapToLong(each -> each.handle).toArray());
    peers = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_LONG, reaching);
    heap =
        virtualHeap && Hsa.ADDRESS_RESERVE.exists()
            ? new VirtualHeap(own.devicePool, info.memoryBytes(), reaching)
            : null;
  }

  boolean hasHeap() {
    return heap != null;
  }

  long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    try {
      if (kind == MemoryKind.DEVICE && heap != null) {
        return heap.allocate(sizeBytes, alignment);
      }
      long totalBytes = sizeBytes + Math.max(0, alignment - PAGE_BYTES);
      long start =
          kind == MemoryKind.DEVICE
              ? obtain(agent.devicePool, totalBytes, peers)
              : obtain(agent.hostPool, totalBytes, everyGpu);
      long address = (start + alignment - 1) & -alignment;
      if (kind != MemoryKind.DEVICE) {
        hostAllocations.add(address, sizeBytes, address);
      }
      return address;
    } catch (OffloadException failure) {
      throw failure.within(Messages.cannotAllocate(info, kind, sizeBytes));
    }
  }

  long allocateArguments(long sizeBytes, boolean onDevice) {
    return onDevice
        ? obtain(
            agent.devicePool,
            sizeBytes,
            Arena.ofAuto().allocateFrom(ValueLayout.JAVA_LONG, agent.handle, agent.processor))
        : obtain(agent.argumentsPool, sizeBytes, everyGpu);
  }

  void free(MemoryKind kind, long address, long sizeBytes) {
    if (kind == MemoryKind.DEVICE && heap != null) {
      heap.free(address, sizeBytes);
    } else {
      if (kind != MemoryKind.DEVICE) {
        hostAllocations.remove(address);
      }
      Hsa.POOL_FREE.call(
          NativeMemory.getLong(describe(address) + HsaAbi.hsa_amd_pointer_info_t__agentBaseAddress),
          0);
    }
  }

  /** Locks a range, and remembers it: where the kernel has SVM, ROCr keeps no record. */
  long pin(long hostAddress, long sizeBytes) {
    long agentAddress = lock(hostAddress, sizeBytes);
    pins.add(hostAddress, sizeBytes, agentAddress);
    return agentAddress;
  }

  void unpin(long hostAddress) {
    pins.remove(hostAddress);
    unlock(hostAddress);
  }

  /** Locks a range for the caller's own use. */
  long lock(long hostAddress, long sizeBytes) {
    long out = OutWords.cleared(0);
    Hsa.LOCK.call(hostAddress, sizeBytes, 0, 0, out);
    return NativeMemory.getLong(out);
  }

  void unlock(long hostAddress) {
    Hsa.UNLOCK.call(hostAddress, 0);
  }

  /** Returns the address at which the GPU reaches a range of the host's, or 0 if it does not. */
  long reachable(long hostAddress, long sizeBytes) {
    long known = hostAllocations.agentAddressOf(hostAddress, sizeBytes);
    known = known != 0 ? known : pins.agentAddressOf(hostAddress, sizeBytes);
    if (known != 0) {
      return known;
    }
    long record = describe(hostAddress);
    int type = NativeMemory.getInt(record + HsaAbi.hsa_amd_pointer_info_t__type);
    if (type != HsaAbi.HSA_EXT_POINTER_TYPE_LOCKED) {
      return type == HsaAbi.HSA_EXT_POINTER_TYPE_UNKNOWN ? 0 : hostAddress;
    }
    long offset =
        hostAddress - NativeMemory.getLong(record + HsaAbi.hsa_amd_pointer_info_t__hostBaseAddress);
    return offset >= 0
            && offset + sizeBytes
                <= NativeMemory.getLong(record + HsaAbi.hsa_amd_pointer_info_t__sizeInBytes)
        ? NativeMemory.getLong(record + HsaAbi.hsa_amd_pointer_info_t__agentBaseAddress) + offset
        : 0;
  }

  void close() {
    if (heap != null) {
      heap.close();
    }
  }

  /** The record's first field asks for only as much as we read. */
  private static long describe(long address) {
    long record = OutWords.cleared(0);
    NativeMemory.putInt(record, HsaAbi.hsa_amd_pointer_info_t__sizeInBytes + Long.BYTES);
    Hsa.POINTER_INFO.call(address, record, 0, 0, 0);
    return record;
  }

  private static long obtain(long pool, long sizeBytes, MemorySegment users) {
    long out = OutWords.cleared(0);
    Hsa.POOL_ALLOCATE.call(pool, sizeBytes, 0, out, 0);
    long address = NativeMemory.getLong(out);
    try {
      Hsa.ALLOW_ACCESS.call(users.byteSize() / Long.BYTES, users.address(), 0, address, 0);
    } catch (OffloadException failure) {
      Hsa.POOL_FREE.call(address, 0);
      throw failure;
    }
    return address;
  }
}
