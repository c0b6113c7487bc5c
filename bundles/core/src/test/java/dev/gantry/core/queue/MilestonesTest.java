package dev.gantry.core.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class MilestonesTest {
  private final Milestones milestones = new Milestones();

  @Test
  void aSubmissionIsOverAtTheFirstPositionTakenAfterIt() {
    milestones.add(3, 30);
    milestones.add(3, 31);
    milestones.add(7, 70);
    assertEquals(30, milestones.positionAfter(1));
    assertEquals(30, milestones.positionAfter(3));
    assertEquals(70, milestones.positionAfter(4));
    assertEquals(Milestones.NONE, milestones.positionAfter(8));
  }

  @Test
  void aForgottenPositionIsReplacedByALaterOneAndNeverByAnEarlier() {
    for (long submission = 1; submission <= 1000; submission++) {
      milestones.add(submission, 10 * submission);
    }
    for (long submission = 1; submission <= 1000; submission++) {
      assertTrue(milestones.positionAfter(submission) >= 10 * submission);
    }
    assertEquals(9900, milestones.positionAfter(990));
  }
}
