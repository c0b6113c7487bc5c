package dev.gantry.tck;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** What the calls of one loaded image share. */
final class CallingImage {
  private static final long MAX_BLOCK_BYTES = 8 << 20;

  final DeviceInfo device;
  final ConcurrentMap<String, Object> state = new ConcurrentHashMap<>();
  private final Misuses misuses;
  private final Map<Long, MemorySegment> heap = new ConcurrentHashMap<>();

  CallingImage(DeviceInfo device, Misuses misuses) {
    this.device = device;
    this.misuses = misuses;
  }

  RuntimeException misuse(String what) {
    return misuses.note(what);
  }

  long allocate(long sizeBytes) {
    if (sizeBytes < 0 || sizeBytes > MAX_BLOCK_BYTES) {
      return 0;
    }
    MemorySegment block = Arena.ofAuto().allocate(sizeBytes + 1, 16);
    heap.put(block.address(), block);
    return block.address();
  }

  void free(long address) {
    if (heap.remove(address) == null) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "the image has no block at " + address);
    }
  }
}
