package dev.gantry.driver.kit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** A few words of native memory for each thread, in which C functions leave their results. */
public final class OutWords {
  private static final int COUNT = 8;
  private static final ThreadLocal<@Nullable MemorySegment> WORDS = new ThreadLocal<>();

  private OutWords() {}

  /**
   * Returns the address of one of the calling thread's words, which is set to 0. Read the result
   * before calling other code, which may use the same word.
   *
   * @param index from 0 to 7
   */
  public static long cleared(int index) {
    MemorySegment words = WORDS.get();
    if (words == null) {
      words = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, COUNT);
      WORDS.set(words);
    }
    words.setAtIndex(ValueLayout.JAVA_LONG, index, 0);
    return words.address() + (long) index * Long.BYTES;
  }
}
