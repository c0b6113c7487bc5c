package dev.gantry.core.queue;

import java.util.function.LongSupplier;

/** Whose a queue is. */
public interface QueueOwner {
  /** A program that has the process to itself. */
  QueueOwner PROGRAM =
      new QueueOwner() {
        @Override
        public String name() {
          return "";
        }

        @Override
        public void requireRoomFor(LongSupplier count) {
          // It has no limit.
        }

        @Override
        public boolean canBeStopped() {
          return false;
        }

        @Override
        public boolean isOverdue() {
          return false;
        }
      };

  String name();

  /** Throws unless it may have as many queues on one device as the count, if asked, gives. */
  void requireRoomFor(LongSupplier count);

  /**
   * Tells whether {@link #isOverdue} may ever hold, so that a long wait has to ask now and then.
   */
  boolean canBeStopped();

  /** Tells whether it has been stopping for so long that nobody waits for its work any more. */
  boolean isOverdue();
}
