package dev.gantry.image;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.OffloadException;
import dev.gantry.spi.ParameterType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MangledSignatureTest {
  /** The symbols are clang's. Each repeats a pointer, whose number counts all before it. */
  @ParameterizedTest
  @CsvSource({
    "PDF16_PDF16bPfS1_, 4",
    "PDv4_fS0_, 2",
    "PN1n1AES1_PNS_1VIfLi3EEEPSt7complexIfEP1WIS8_IPiEEPfSD_PFviEPDB24_PDsP1EPMS0_i, 12",
    "PDB24_S0_, 2",
    "PDoFvvES0_, 2"
  })
  void aPointerMayBeToAnyType(String pointers, int count) {
    List<ParameterType> wanted = new ArrayList<>(Collections.nCopies(count, ParameterType.POINTER));
    wanted.add(ParameterType.INT64);
    assertEquals(wanted, MangledSignature.read("k", "_Z1k" + pointers + "l"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PDv4_fS_", "PN1n1AES0_", "iDF16_", "iSt7complexIfE"})
  void whatItPointsToIsNoParameter(String types) {
    String said =
        assertThrows(OffloadException.class, () -> MangledSignature.read("k", "_Z1k" + types))
            .getMessage();
    assertTrue(said.startsWith("parameter 2 of the kernel k is not"), said);
  }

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
