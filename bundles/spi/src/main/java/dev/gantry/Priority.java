package dev.gantry;

/** Which of several queues a busy device serves first. A device may treat them all alike. */
public enum Priority {
  /** After the others. */
  LOW,
  /** The default. */
  NORMAL,
  /** Before the others. */
  HIGH
}
