package dev.gantry.driver.amdgpu;

import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Starts the copies that ROCr does. Not all SDMA engines are fast in each direction, so a copy
 * takes turns only on those that ROCr prefers for it, and otherwise leaves the choice to ROCr.
 */
final class CopyEngines {
  /** The ten parameters of the wider call, and the one signal that the copy waits for. */
  private static final int WORDS = 11;

  private static final int AWAITED_WORD = 10;

  private final boolean spreads;

  // Guarded by this.
  private final MemorySegment call = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, WORDS);
  private int lastEngine;

  CopyEngines(Tuning tuning) {
    spreads = tuning.spreadsCopies && Hsa.PREFERRED_ENGINES.exists();
  }

  /** Copies once a signal, unless that is 0, has fallen, and then lowers another. */
  synchronized void start(
      long toAddress,
      long toAgent,
      long fromAddress,
      long fromAgent,
      long sizeBytes,
      long awaited,
      long completion) {
    int engine = spreads && toAgent != fromAgent ? nextEngine(toAgent, fromAgent) : 0;
    put(0, toAddress, toAgent, fromAddress, fromAgent);
    put(
        4,
        sizeBytes,
        awaited == 0 ? 0 : 1,
        awaited == 0 ? 0 : call.address() + AWAITED_WORD * Long.BYTES,
        completion);
    put(7, completion, engine, 0, awaited);
    (engine == 0 ? Hsa.COPY : Hsa.COPY_ON_ENGINE).callWide(call.address());
  }

  /** Returns the bit of the next engine that is preferred and free, or 0. */
  private int nextEngine(long toAgent, long fromAgent) {
    int preferred = engines(Hsa.PREFERRED_ENGINES, toAgent, fromAgent);
    int usable = preferred == 0 ? 0 : preferred & engines(Hsa.ENGINE_STATUS, toAgent, fromAgent);
    int later = usable & -(lastEngine << 1);
    lastEngine = Integer.lowestOneBit(later != 0 ? later : usable);
    return lastEngine;
  }

  private static int engines(Hsa question, long toAgent, long fromAgent) {
    long out = OutWords.cleared(0);
    int status = (int) question.value(toAgent, fromAgent, out, 0, 0);
    if (status == HsaAbi.HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
      return 0;
    }
    question.check(status);
    return NativeMemory.getInt(out);
  }

  private void put(int firstWord, long a, long b, long c, long d) {
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord, a);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 1L, b);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 2L, c);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 3L, d);
  }
}
