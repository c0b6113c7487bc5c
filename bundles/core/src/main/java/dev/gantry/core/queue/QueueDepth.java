package dev.gantry.core.queue;

import java.util.ArrayDeque;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/** Estimates how many of a queue's commands are unfinished. The queue's lock guards it. */
final class QueueDepth {
  /** A position can cost a GPU an event, so the estimate may be too high by less than this. */
  private static final int COMMANDS_PER_POSITION = 16;

  private record Milestone(long position, long submitted) {}

  private final LongSupplier position;
  private final LongPredicate isOver;
  private final ArrayDeque<Milestone> ahead = new ArrayDeque<>();
  private long submitted;
  private long finished;

  QueueDepth(LongSupplier position, LongPredicate isOver) {
    this.position = position;
    this.isOver = isOver;
  }

  void add(int commands) {
    long before = submitted;
    submitted += commands;
    if (submitted / COMMANDS_PER_POSITION != before / COMMANDS_PER_POSITION) {
      catchUp();
    }
  }

  long read() {
    catchUp();
    return submitted - finished;
  }

  private void catchUp() {
    if (submitted > (ahead.isEmpty() ? finished : ahead.getLast().submitted())) {
      ahead.add(new Milestone(position.getAsLong(), submitted));
    }
    while (!ahead.isEmpty() && isOver.test(ahead.element().position())) {
      finished = ahead.remove().submitted();
    }
  }
}
