package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.tool.check.Ranges.Range;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A doubtful access, or a crash, that a thread waits to have looked at.
 *
 * @param detail the number of a watch's origin, or a signal
 * @param worker -1 on the host
 * @param frames addresses in the code, from the innermost
 */
record Question(
    Kind kind, long address, long sizeBytes, int detail, int worker, List<Long> frames) {
  /** In the order of shared.h. */
  enum Kind {
    DEVICE_READS_OUTSIDE,
    DEVICE_WRITES_OUTSIDE,
    DEVICE_READS_UNSET,
    DEVICE_READS_STALE,
    DEVICE_READS_SENT_BAD,
    DEVICE_CRASHES,
    HOST_READS_STALE,
    HOST_READS_LOST,
    HOST_READS_UNSET,
    HOST_USES_DEVICE,
    HOST_READS_HELD,
    HOST_WRITES_HELD,
    HOST_CRASHES
  }

  private static final int QUIET = 5;
  private static final int FRAME_COUNT = 7;
  private static final int MAX_FRAMES = 12;

  /**
   * Answers questions until the process ends. An answer is the range of addresses about which the
   * same code need not ask again.
   */
  static void answerAll(Function<Question, Range> answerer, Consumer<Throwable> whenFailed) {
    while (true) {
      long record = Library.AWAIT_QUESTION.call(0);
      Range quiet = Range.ALL;
      try {
        quiet = answerer.apply(read(record));
      } catch (RuntimeException failure) {
        whenFailed.accept(failure);
      } finally {
        NativeMemory.putLong(record + QUIET * Long.BYTES, quiet.begin());
        NativeMemory.putLong(record + (QUIET + 1) * Long.BYTES, quiet.end());
        Library.ANSWER.call(0);
      }
    }
  }

  private static Question read(long record) {
    long[] words =
        NativeMemory.segment(record, (FRAME_COUNT + 1L + MAX_FRAMES) * Long.BYTES)
            .toArray(ValueLayout.JAVA_LONG);
    return new Question(
        Kind.values()[(int) words[0]],
        words[1],
        words[2],
        (int) words[3],
        (int) words[4],
        Arrays.stream(words).skip(FRAME_COUNT + 1).limit(words[FRAME_COUNT]).boxed().toList());
  }
}
