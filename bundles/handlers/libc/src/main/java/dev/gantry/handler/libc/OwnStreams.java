package dev.gantry.handler.libc;

import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.rpc.Call;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The streams that an isolated image has opened. Its kernels may name no others, as the C library
 * would follow any address. They are kept in the JDK's types, for a new version of the handler.
 */
final class OwnStreams {
  private static final String KEY = "dev.gantry.handler.libc.streams";

  /** Closes what an image has left open, which it may have done by crashing. */
  private static final class Leftovers {
    static final Cleaner CLEANER = Cleaner.create();
  }

  private OwnStreams() {}

  static boolean isIsolated(Call call) {
    return call.device().property(DeviceProperty.ISOLATED) != 0;
  }

  /**
   * Serves a call that names a stream, so that no other thread of an isolated image closes that
   * meanwhile.
   */
  static void serving(Call call, Runnable work) {
    if (isIsolated(call)) {
      synchronized (of(call)) {
        work.run();
      }
    } else {
      work.run();
    }
  }

  static long opened(Call call, long stream) {
    if (stream != 0 && isIsolated(call)) {
      Set<Long> own = of(call);
      own.add(stream);
      if (call.state().putIfAbsent(KEY + ".watched", true) == null) {
        NativeFunction fclose = NativeFunction.libc("fclose");
        Leftovers.CLEANER.register(call.state(), () -> own.forEach(fclose::call));
      }
    }
    return stream;
  }

  static void require(Call call, long stream) {
    if (isIsolated(call) && !of(call).contains(stream)) {
      throw refusal();
    }
  }

  /** The standard streams are the container's, and stay open. */
  static void closing(Call call, long stream) {
    if (isIsolated(call) && !of(call).remove(stream)) {
      throw refusal();
    }
  }

  @SuppressWarnings("unchecked")
  private static Set<Long> of(Call call) {
    return (Set<Long>) call.state().computeIfAbsent(KEY, _ -> ConcurrentHashMap.newKeySet());
  }

  private static OffloadException refusal() {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        "an isolated kernel can use only the streams that its image has opened");
  }
}
