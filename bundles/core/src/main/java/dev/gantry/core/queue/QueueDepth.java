package dev.gantry.core.queue;

import dev.gantry.core.observe.LongWork;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how many of a queue's commands are unfinished, and which kernel it is at. The queue's
 * lock guards it.
 */
final class QueueDepth {
  /** A position can cost a GPU an event, so the estimate may be too high by less than this. */
  private static final int COMMANDS_PER_POSITION = 16;

  /** A position, and the kernels between the previous one and it. */
  private record Milestone(long position, long submitted, List<String> kernels) {}

  private final LongSupplier position;
  private final LongPredicate isOver;
  private final ArrayDeque<Milestone> ahead = new ArrayDeque<>();
  private final Set<String> latestKernels = new LinkedHashSet<>();
  private long submitted;
  private long finished;

  // The first position ahead at the last look, and since when it has been.
  private long seenPosition = -1;
  private long seenNanos;

  QueueDepth(LongSupplier position, LongPredicate isOver) {
    this.position = position;
    this.isOver = isOver;
  }

  void add(int commands, Collection<String> kernels) {
    long before = submitted;
    submitted += commands;
    latestKernels.addAll(kernels);
    if (submitted / COMMANDS_PER_POSITION != before / COMMANDS_PER_POSITION) {
      catchUp();
    }
  }

  /** Submits something that may take any time and is no kernel, so that none is blamed for it. */
  void around(Runnable submission) {
    catchUp();
    submission.run();
    ahead.add(new Milestone(position.getAsLong(), submitted, List.of()));
  }

  long read() {
    catchUp();
    return submitted - finished;
  }

  /** Returns the kernels that the previous look has found the queue at too, or null. */
  @Nullable LongWork look(String owner) {
    catchUp();
    Milestone next = ahead.peek();
    if (next == null || next.kernels().isEmpty()) {
      return null;
    }
    if (next.position() != seenPosition) {
      seenPosition = next.position();
      seenNanos = System.nanoTime();
      return null;
    }
    return new LongWork(
        owner, "the kernel " + String.join(" or ", next.kernels()), System.nanoTime() - seenNanos);
  }

  private void catchUp() {
    if (submitted > (ahead.isEmpty() ? finished : ahead.getLast().submitted())) {
      ahead.add(new Milestone(position.getAsLong(), submitted, List.copyOf(latestKernels)));
      latestKernels.clear();
    }
    while (!ahead.isEmpty() && isOver.test(ahead.element().position())) {
      finished = ahead.remove().submitted();
    }
  }
}
