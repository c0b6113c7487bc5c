package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.invoke.VarHandle;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Whether a device has faulted, which ROCr reports on a thread of its own into a C record. */
final class Faults {
  // The words of callbacks.c's struct fault.
  private static final int KIND = 0;
  private static final int DETAIL = 8;
  private static final int QUEUE_ERROR = 1;
  private static final int MEMORY_FAULT = 2;

  final long record;
  final Set<Suspects> suspects = ConcurrentHashMap.newKeySet();

  private final DeviceInfo info;
  private volatile @Nullable OffloadException fault;

  Faults(DeviceInfo info, long agent) {
    this.info = info;
    record = Callbacks.NEW_FAULT_RECORD.call(agent);
    if (record == 0) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host is out of memory");
    }
  }

  @Nullable OffloadException fault() {
    VarHandle.acquireFence();
    long kind = NativeMemory.getLong(record + KIND);
    if (kind != 0 && fault == null) {
      VarHandle.acquireFence();
      long detail = NativeMemory.getLong(record + DETAIL);
      return lose(
          switch ((int) kind) {
            case QUEUE_ERROR -> Hsa.describe((int) detail);
            case MEMORY_FAULT -> "it cannot reach the address 0x" + Long.toHexString(detail);
            default -> "ROCr reports a hardware event of type " + detail;
          });
    }
    return fault;
  }

  void check() {
    OffloadException known = fault();
    if (known != null) {
      throw known;
    }
  }

  synchronized OffloadException lose(String cause) {
    OffloadException first = fault;
    if (first == null) {
      fault = first = Suspects.lost(info, suspects, cause);
    }
    return first;
  }
}
