package dev.gantry.driver.cuda;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A device's primary context, which the CUDA runtime and its libraries use too. Calls go through
 * here: a thread that has another context gets it back, and one that has none keeps this one.
 */
final class CudaContext {
  /** Callers leave their results in lower words. */
  private static final int CURRENT_WORD = 7;

  final DeviceInfo info;
  final long device;
  final long handle;
  final Set<Suspects> suspects = ConcurrentHashMap.newKeySet();

  private volatile @Nullable OffloadException fault;

  CudaContext(DeviceInfo info) {
    this.info = info;
    device = Cuda.DEVICE_GET.result(info.index(), 0);
    handle = Cuda.PRIMARY_CTX_RETAIN.result(device, 0);
  }

  @Nullable OffloadException fault() {
    return fault;
  }

  void call(Cuda function, long a, long b, long c, long d) {
    check(function, status(function, a, b, c, d, 0, 0));
  }

  /** Returns what a function writes through its first parameter. */
  long result(Cuda function, long b, long c) {
    long out = OutWords.cleared(0);
    call(function, out, b, c, 0);
    return NativeMemory.getLong(out);
  }

  /** Returns false for the one status that is an answer rather than a failure. */
  boolean callUnless(int answer, Cuda function, long a, long b, long c, long d) {
    int status = status(function, a, b, c, d, 0, 0);
    if (status != answer) {
      check(function, status);
    }
    return status != answer;
  }

  /** Runs a release. In a context that has faulted there is nothing left to release. */
  void release(Cuda function, long object) {
    try {
      call(function, object, 0, 0, 0);
    } catch (OffloadException failure) {
      if (fault == null) {
        throw failure;
      }
    }
  }

  int status(Cuda function, long a, long b, long c, long d, long e, long f) {
    long current = OutWords.cleared(CURRENT_WORD);
    int status = Cuda.CTX_GET_CURRENT.status(current, 0, 0, 0, 0, 0);
    long previous = NativeMemory.getLong(current);
    if (status == CudaAbi.CUDA_SUCCESS && previous != handle) {
      status = Cuda.CTX_SET_CURRENT.status(handle, 0, 0, 0, 0, 0);
    }
    if (status != CudaAbi.CUDA_SUCCESS) {
      return status;
    }
    status = function.status(a, b, c, d, e, f);
    if (previous != handle && previous != 0) {
      int restored = Cuda.CTX_SET_CURRENT.status(previous, 0, 0, 0, 0, 0);
      return status != CudaAbi.CUDA_SUCCESS ? status : restored;
    }
    return status;
  }

  void check(Cuda function, int status) {
    if (status != CudaAbi.CUDA_SUCCESS) {
      throw Statuses.isFinal(status) ? lose(status) : function.failure(status);
    }
  }

  void close() {
    Cuda.PRIMARY_CTX_RELEASE.call(device, 0, 0);
  }

  private synchronized OffloadException lose(int status) {
    OffloadException first = fault;
    if (first == null) {
      fault = first = Suspects.lost(info, suspects, Statuses.describe(status));
    }
    return first;
  }
}
