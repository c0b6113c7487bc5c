package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;

/** The body of {@link Protocol#FAILED}, but for its last flag. */
public final class Failures {
  private static final int MAX_CHARS = 4096;

  private Failures() {}

  public static Message write(OffloadException failure, Message to) {
    String text = failure.getMessage();
    return to.putText(failure.code().name())
        .putText(text.substring(0, Math.min(text.length(), MAX_CHARS)));
  }

  public static OffloadException read(Message from, int rank) {
    return read(from).within("rank " + rank);
  }

  public static OffloadException read(Message from) {
    return new OffloadException(from.getConstant(ErrorCode.class), from.getText());
  }
}
