package dev.gantry.image;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.OffloadException;
import dev.gantry.spi.ParameterType;
import java.util.List;
import org.junit.jupiter.api.Test;

class MangledSignatureTest {
  @Test
  void typesNestUpToTheLimitAndNoFurther() {
    assertEquals(
        List.of(ParameterType.POINTER),
        MangledSignature.read("k", "_Z1k" + "P".repeat(1023) + "i"));
    String tooDeep = "_Z1k" + "P".repeat(1024) + "i";
    assertEquals(
        "the parameters of the kernel k take over 1024 characters of its symbol",
        assertThrows(OffloadException.class, () -> MangledSignature.read("k", tooDeep))
            .getMessage());
  }
}
