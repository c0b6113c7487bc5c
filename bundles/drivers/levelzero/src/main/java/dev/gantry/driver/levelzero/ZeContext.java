package dev.gantry.driver.levelzero;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A context for one device. Calls go through here, so that the device's loss is noticed. */
final class ZeContext {
  final Adapter adapter;
  final DeviceInfo info;
  final long handle;
  final Set<Suspects> suspects = ConcurrentHashMap.newKeySet();
  private volatile @Nullable OffloadException fault;

  ZeContext(Adapter adapter, DeviceInfo info) {
    this.adapter = adapter;
    this.info = info;
    try (Arena arena = Arena.ofConfined()) {
      Struct description =
          Struct.of(arena, ZeAbi.ze_context_desc_t__, ZeAbi.ZE_STRUCTURE_TYPE_CONTEXT_DESC);
      long out = OutWords.cleared(0);
      Ze.CONTEXT_CREATE.call(adapter.driver, description.address(), out);
      handle = NativeMemory.getLong(out);
    }
  }

  @Nullable OffloadException fault() {
    return fault;
  }

  void call(Ze function, long a, long b, long c, long d) {
    check(function, function.status(a, b, c, d, 0, 0));
  }

  /** Returns what a function makes of a description within a parent. */
  long create(Ze function, long parent, Struct description) {
    long out = OutWords.cleared(0);
    call(function, parent, description.address(), out, 0);
    return NativeMemory.getLong(out);
  }

  /** Destroys an object. What a lost device has stays, as its work may not have ended. */
  void release(Ze function, long object) {
    if (fault == null) {
      checkRelease(function, function.status(object, 0, 0, 0, 0, 0));
    }
  }

  void check(Ze function, int status) {
    if (status != ZeAbi.ZE_RESULT_SUCCESS) {
      throw Statuses.isFinal(status) ? lose(status) : function.failure(status);
    }
  }

  /** Like {@link #check}, but the loss of the device is only noted. */
  void checkRelease(Ze function, int status) {
    try {
      check(function, status);
    } catch (OffloadException failure) {
      if (fault == null) {
        throw failure;
      }
    }
  }

  void close() {
    release(Ze.CONTEXT_DESTROY, handle);
  }

  private synchronized OffloadException lose(int status) {
    OffloadException first = fault;
    if (first == null) {
      fault = first = Suspects.lost(info, suspects, Statuses.describe(status));
    }
    return first;
  }
}
