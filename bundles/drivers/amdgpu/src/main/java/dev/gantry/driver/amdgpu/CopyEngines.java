package dev.gantry.driver.amdgpu;

import dev.gantry.driver.kit.internal.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Starts a device's copies: small ones in ROCr's shader, and others on the SDMA engines in turn.
 */
final class CopyEngines {
  enum Way {
    TO_DEVICE,
    TO_HOST,
    ON_DEVICE
  }

  /** The ten parameters of the wider call, and the one signal that the copy waits for. */
  private static final int WORDS = 11;

  private static final int AWAITED_WORD = 10;

  private final Agent agent;
  private final Tuning tuning;

  // Guarded by this.
  private final MemorySegment call = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, WORDS);
  private int lastEngine;

  CopyEngines(Agent agent, Tuning tuning) {
    this.agent = agent;
    this.tuning = tuning;
  }

  /** Copies once a signal, unless that is 0, has fallen, and then lowers another. */
  synchronized void start(
      Way way, long toAddress, long fromAddress, long sizeBytes, long awaited, long completion) {
    // ROCr uses its shader if one GPU stands for both sides.
    boolean byShader = way == Way.ON_DEVICE || sizeBytes < tuning.shaderCopyBytes;
    long toAgent = way == Way.TO_HOST && !byShader ? agent.processor : agent.handle;
    long fromAgent = way == Way.TO_DEVICE && !byShader ? agent.processor : agent.handle;
    int engine = byShader ? 0 : nextEngine(toAgent, fromAgent);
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

  /** Returns the bit of the next engine that is free, or 0 to leave the choice to ROCr. */
  private int nextEngine(long toAgent, long fromAgent) {
    if (!tuning.spreadsCopies || !Hsa.COPY_ON_ENGINE.exists() || !Hsa.ENGINE_STATUS.exists()) {
      return 0;
    }
    long out = OutWords.cleared(0);
    int status = (int) Hsa.ENGINE_STATUS.value(toAgent, fromAgent, out, 0, 0);
    if (status == HsaAbi.HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
      return 0;
    }
    Hsa.ENGINE_STATUS.check(status);
    int free = NativeMemory.getInt(out);
    int later = free & -(lastEngine << 1);
    lastEngine = Integer.lowestOneBit(later != 0 ? later : free);
    return lastEngine;
  }

  private void put(int firstWord, long a, long b, long c, long d) {
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord, a);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 1L, b);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 2L, c);
    call.setAtIndex(ValueLayout.JAVA_LONG, firstWord + 3L, d);
  }
}
