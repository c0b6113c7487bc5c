package dev.gantry;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class OffloadExceptionTest {
  @Test
  void aClassThatFailsToInitialiseNamesTheCause() {
    OffloadException cause = new OffloadException(ErrorCode.HOST_IO, "cannot load the helper");
    OffloadException reported = OffloadException.from(new ExceptionInInitializerError(cause));
    assertEquals(ErrorCode.HOST_IO, reported.code());
    assertEquals("cannot load the helper", reported.getMessage());
  }

  @Test
  void aFullHeapNamesTheSettingThatHelps() {
    OffloadException reported = OffloadException.from(new OutOfMemoryError("Java heap space"));
    assertEquals(ErrorCode.OUT_OF_RESOURCES, reported.code());
    assertTrue(
        reported.getMessage().matches(".*Java heap space.*-Xmx.*GANTRY_JVM_OPTIONS"),
        reported::getMessage);
  }
}
