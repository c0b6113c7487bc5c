package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * What the compiler and its optimiser have recorded about a GPU kernel.
 *
 * @param mode LLVM's execution mode
 * @param minThreads the fewest threads that it wants
 * @param maxThreads the most threads that it can have on its device
 * @param recordBytes the size of a record in which its teams reduce, or 0
 * @param recordCount how many records it has, or 0 if it has one for each team, as from clang 23
 */
public record KernelEnvironment(
    int mode, int minThreads, int maxThreads, int recordBytes, int recordCount) {
  private static final int BARE = 0;
  private static final int GENERIC = 1;
  private static final int SPMD = 2;
  private static final int GENERIC_MADE_SPMD = 3;
  private static final int SPMD_WITHOUT_LOOP = 6;

  private static final int MODE = 2;
  private static final int MIN_THREADS = 4;
  private static final int MAX_THREADS = 8;
  private static final int RECORD_BYTES = 20;
  private static final int RECORD_COUNT = 24;
  static final int BYTES = 28;
  static final String SUFFIX = "_kernel_environment";

  /** From clang 23 on, the whole is this small: it has no count of records before its pointers. */
  static final int BYTES_WITHOUT_COUNT = 40;

  static KernelEnvironment bare(int maxThreads) {
    return new KernelEnvironment(BARE, 1, maxThreads, 0, 0);
  }

  static KernelEnvironment read(MemorySegment record, int deviceMaxThreads) {
    int mode = record.get(ValueLayout.JAVA_BYTE, MODE);
    if ((mode < BARE || mode > GENERIC_MADE_SPMD) && mode != SPMD_WITHOUT_LOOP) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the device image is corrupt or too new: it has execution mode " + mode);
    }
    int maxThreads = record.get(ValueLayout.JAVA_INT, MAX_THREADS);
    return new KernelEnvironment(
        mode,
        record.get(ValueLayout.JAVA_INT, MIN_THREADS),
        maxThreads > 0 ? Math.min(maxThreads, deviceMaxThreads) : deviceMaxThreads,
        Math.max(0, record.get(ValueLayout.JAVA_INT, RECORD_BYTES)),
        record.byteSize() == BYTES_WITHOUT_COUNT
            ? 0
            : Math.max(0, record.get(ValueLayout.JAVA_INT, RECORD_COUNT)));
  }

  /** Tells whether it is in CUDA's style, and takes its shape as given. */
  public boolean isBare() {
    return mode == BARE;
  }

  /** Tells whether a team has a main thread in a warp of its own. */
  public boolean isGeneric() {
    return mode == GENERIC;
  }

  /** Tells whether its trip count is that of a loop over threads, rather than over teams. */
  public boolean isSpmd() {
    return mode == SPMD;
  }

  /** Tells whether it needs a thread for each iteration. */
  public boolean hasNoLoop() {
    return mode == SPMD_WITHOUT_LOOP;
  }

  public boolean reducesTeams() {
    return recordBytes > 0;
  }

  public long reductionBytes(int teams) {
    return (long) recordBytes * (recordCount > 0 ? recordCount : teams);
  }
}
