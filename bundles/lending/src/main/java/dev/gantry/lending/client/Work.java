package dev.gantry.lending.client;

import dev.gantry.lending.wire.Message;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What the program expects back from one message of commands. It is reused. */
final class Work {
  /** In place of a size: a request's answer, which is all the rest. */
  static final long ANSWER = -1;

  /** In place of a size: a reading of the server's clock. */
  static final long STAMP = -2;

  /**
   * What has to hold, besides the answer, before it is over: chunks have moved, or awaited work is
   * over.
   */
  final List<BooleanSupplier> conditions = new ArrayList<>();

  final ArrayDeque<LongConsumer> stamps = new ArrayDeque<>();
  long replyBytes;

  /** The last kernel that it launches. */
  @Nullable String kernel;

  /** When it was first found to be its channel's oldest, or 0. */
  long seenNanos;

  /** Pairs of a host address and a size. */
  private long[] reads = new long[8];

  private int words;

  void expect(long hostAddress, long sizeBytes) {
    if (words == reads.length) {
      reads = Arrays.copyOf(reads, 2 * words);
    }
    reads[words++] = hostAddress;
    reads[words++] = sizeBytes;
    replyBytes += Math.max(sizeBytes, Long.BYTES);
  }

  void receive(Message reply, Message answer) {
    for (int word = 0; word < words; word += 2) {
      long sizeBytes = reads[word + 1];
      if (sizeBytes == STAMP) {
        stamps.remove().accept(reply.getLong());
      } else if (sizeBytes == ANSWER) {
        int rest = reply.remaining();
        answer.clear().putBytes(reply.take(rest), rest);
      } else {
        NativeMemory.copy(reads[word], reply.take(sizeBytes), sizeBytes);
      }
    }
  }

  boolean meetsConditions() {
    for (int index = 0; index < conditions.size(); index++) {
      if (!conditions.get(index).getAsBoolean()) {
        return false;
      }
    }
    return true;
  }

  void clear() {
    conditions.clear();
    stamps.clear();
    replyBytes = 0;
    kernel = null;
    seenNanos = 0;
    words = 0;
  }
}
