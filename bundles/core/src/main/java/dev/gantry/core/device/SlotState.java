package dev.gantry.core.device;

/**
 * The states of a device's slot. To quiesce a device is to take it through SETTLING and EMPTYING to
 * SHUT, where its driver can be replaced or removed.
 */
enum SlotState {
  /** It takes all work. */
  ACTIVE,

  /** New submissions to queues wait, so that the queues run dry. All other calls go on. */
  SETTLING,

  /** All new calls wait. Those that work under way depends on still pass. */
  EMPTYING,

  /** Every call waits. */
  SHUT,

  /** Its driver was removed while nothing was held. Calls fail. */
  CLOSED,

  /** Its driver was stopped without asking. Calls fail. */
  LOST;

  /** What a thread wants of a device, from the least pressing to the most. */
  enum Errand {
    NEW_SUBMISSION,
    NEW_CALL,
    PART_OF_WORK_UNDER_WAY
  }

  boolean admits(Errand errand) {
    return switch (this) {
      case ACTIVE -> true;
      case SETTLING -> errand != Errand.NEW_SUBMISSION;
      case EMPTYING -> errand == Errand.PART_OF_WORK_UNDER_WAY;
      case SHUT, CLOSED, LOST -> false;
    };
  }

  /** Tells whether the slot has no driver. */
  boolean isVacant() {
    return this == CLOSED || this == LOST;
  }

  boolean leadsTo(SlotState next) {
    return switch (this) {
      case ACTIVE -> next == SETTLING || next == LOST;
      case SETTLING -> next == EMPTYING || next == ACTIVE || next == LOST;
      case EMPTYING -> next == SHUT || next == ACTIVE || next == LOST;
      case SHUT -> next != EMPTYING && next != SHUT;
      case CLOSED, LOST -> next == ACTIVE;
    };
  }
}
