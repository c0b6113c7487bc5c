package dev.gantry.core.queue;

/**
 * Remembers the latest positions of a queue, each with the number of submissions before it. Taking
 * a position can cost a GPU an event, so most submissions have none of their own, and count as over
 * at the next one. The queue's lock guards this.
 */
final class Milestones {
  static final long NONE = -1;

  private static final int KEPT = 64;

  private final long[] submissions = new long[KEPT];
  private final long[] positions = new long[KEPT];
  private long count;

  void add(long submission, long position) {
    if (!covers(submission)) {
      submissions[indexOf(count)] = submission;
      positions[indexOf(count)] = position;
      count++;
    }
  }

  /** Tells whether a position has been taken since a submission. */
  boolean covers(long submission) {
    return count > 0 && submissions[indexOf(count - 1)] >= submission;
  }

  /** Returns the earliest known position at which a submission is over, or {@link #NONE}. */
  long positionAfter(long submission) {
    long found = NONE;
    long oldest = Math.max(0, count - KEPT);
    for (long at = count - 1; at >= oldest && submissions[indexOf(at)] >= submission; at--) {
      found = positions[indexOf(at)];
    }
    return found;
  }

  private static int indexOf(long number) {
    return (int) (number % KEPT);
  }
}
