package dev.gantry.driver.amdgpu;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Device memory in one reserved range, which gets physical memory a chunk at a time and gives it
 * back when a chunk is unused. So free neighbours merge, and most allocations make no call.
 */
final class VirtualHeap {
  private static final long CHUNK_BYTES = 32 << 20;

  /** Addresses are plentiful, so gaps between allocations need not limit what fits. */
  private static final int ROOM_FACTOR = 2;

  private static final class Chunk {
    final long memory;
    int users;

    Chunk(long memory) {
      this.memory = memory;
    }
  }

  private final long pool;
  private final MemorySegment access;
  private final long start;
  private final long reservedBytes;

  // Guarded by this. The free ranges are from a start to an end.
  private final TreeMap<Long, Long> free = new TreeMap<>();
  private final Map<Long, Chunk> chunks = new HashMap<>();

  VirtualHeap(long pool, long memoryBytes, long[] agents) {
    this.pool = pool;
    access =
        Arena.ofAuto()
            .allocate((long) agents.length * HsaAbi.hsa_amd_memory_access_desc_t__, Long.BYTES);
    for (int index = 0; index < agents.length; index++) {
      long entry = access.address() + (long) index * HsaAbi.hsa_amd_memory_access_desc_t__;
      NativeMemory.putInt(entry, HsaAbi.HSA_ACCESS_PERMISSION_RW);
      NativeMemory.putLong(
          entry + HsaAbi.hsa_amd_memory_access_desc_t__agent_handle, agents[index]);
    }
    reservedBytes = Math.ceilDiv(ROOM_FACTOR * memoryBytes, CHUNK_BYTES) * CHUNK_BYTES;
    long out = OutWords.cleared(0);
    Hsa.ADDRESS_RESERVE.call(out, reservedBytes, 0, 0, 0);
    start = NativeMemory.getLong(out);
    free.put(start, start + reservedBytes);
  }

  synchronized long allocate(long sizeBytes, long alignment) {
    for (Map.Entry<Long, Long> range : free.entrySet()) {
      long begin = range.getKey();
      long end = range.getValue();
      long address = (begin + alignment - 1) & -alignment;
      if (sizeBytes <= end - address) {
        back(address, sizeBytes);
        free.remove(begin);
        addFree(begin, address);
        addFree(address + sizeBytes, end);
        return address;
      }
    }
    throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the virtual heap has no such room");
  }

  synchronized void free(long address, long sizeBytes) {
    Map.Entry<Long, Long> before = free.lowerEntry(address);
    Long end = free.remove(address + sizeBytes);
    addFree(
        before != null && before.getValue() == address ? before.getKey() : address,
        end != null ? end : address + sizeBytes);
    leave(chunkOf(address), address + sizeBytes);
  }

  void close() {
    Hsa.ADDRESS_FREE.call(start, reservedBytes);
  }

  private void addFree(long begin, long end) {
    if (begin < end) {
      free.put(begin, end);
    }
  }

  private long chunkOf(long address) {
    return address - (address - start) % CHUNK_BYTES;
  }

  private void back(long address, long sizeBytes) {
    long at = chunkOf(address);
    try {
      for (; at < address + sizeBytes; at += CHUNK_BYTES) {
        chunks.computeIfAbsent(at, this::map).users++;
      }
    } catch (OffloadException failure) {
      leave(chunkOf(address), at);
      throw failure;
    }
  }

  private void leave(long firstChunk, long end) {
    for (long at = firstChunk; at < end; at += CHUNK_BYTES) {
      Chunk chunk = Objects.requireNonNull(chunks.get(at));
      if (--chunk.users == 0) {
        chunks.remove(at);
        Hsa.UNMAP.call(at, CHUNK_BYTES);
        Hsa.HANDLE_RELEASE.call(chunk.memory, 0);
      }
    }
  }

  private Chunk map(long address) {
    long out = OutWords.cleared(0);
    Hsa.HANDLE_CREATE.call(pool, CHUNK_BYTES, HsaAbi.MEMORY_TYPE_PINNED, 0, out);
    long memory = NativeMemory.getLong(out);
    boolean mapped = false;
    try {
      Hsa.MAP.call(address, CHUNK_BYTES, 0, memory, 0);
      mapped = true;
      Hsa.SET_ACCESS.call(
          address,
          CHUNK_BYTES,
          access.address(),
          access.byteSize() / HsaAbi.hsa_amd_memory_access_desc_t__,
          0);
      return new Chunk(memory);
    } catch (OffloadException failure) {
      if (mapped) {
        Hsa.UNMAP.call(address, CHUNK_BYTES);
      }
      Hsa.HANDLE_RELEASE.call(memory, 0);
      throw failure;
    }
  }
}
