package dev.gantry.core.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.OffloadException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclarationsTest {
  private static final String METATYPE = "OSGI-INF/metatype";
  private static final String COMPILER = "OSGI-INF/compiler";

  /** A bundle for the targets acme64, with one more header or one file. */
  private record Acme(String place, String text, Charset charset) implements Declaration {
    Acme(String place, String text) {
      this(place, text, StandardCharsets.UTF_8);
    }

    @Override
    public String symbolicName() {
      return "com.acme";
    }

    @Override
    public String header(String name) {
      return name.equals(place) ? text : name.equals("Gantry-Targets") ? "acme64" : null;
    }

    @Override
    public List<byte[]> filesIn(String folder) {
      return folder.equals(place) ? List.of(text.getBytes(charset)) : List.of();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Gantry-Targets | acme64 acme32 | 'acme64 acme32' is not how an LLVM triple begins
          Gantry-Image-Formats | acme64 | must be TARGET;magic=HEX
          Gantry-Image-Formats | acme64;magic=41434 | must be TARGET;magic=HEX
          Gantry-Image-Formats | acme64;elf-machine=70000 | has 16 bits
          Gantry-Image-Formats | other;magic=4143 | other is not among its Gantry-Targets
          OSGI-INF/compiler | chip = a | 'chip' is none of the keys
          OSGI-INF/compiler | chips = a* | the first of its chips cannot have a *
          OSGI-INF/compiler | kernel = -I{sdk} | '-I{sdk}' has a placeholder other than
          OSGI-INF/compiler | kernel = \\u12 | Malformed
          OSGI-INF/metatype | <MetaData><OCD> | XML
          OSGI-INF/metatype | <!DOCTYPE a SYSTEM 'absent'><MetaData/> | DOCTYPE
          """)
  void damageNamesTheBundleAndTheCause(String place, String text, String cause) {
    assertDamaged(new Acme(place, text), cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          <AD type='Long'/> | an AD has no id
          <AD id='a b' type='Long'/> | cannot be the name of a variable
          <AD id='a' type='Huge'/> | a has the unknown type 'Huge'
          <AD id='a' type='Long' min='x'/> | a bound of a is 'x'
          <AD id='a' type='Long' min='2' max='1'/> | the min of a is above its max
          <AD id='a' type='Long'/><AD id='A' type='Long'/> | A is declared twice
          """)
  void soDoesADamagedSetting(String attribute, String cause) {
    assertDamaged(new Acme(METATYPE, metatype(attribute)), cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          type='Boolean' | Yes | maybe
          type='Byte' | -128 | 128
          type='Double' min='0.5' max='1' | 5e-1 | 0.49
          type='String' max='3' | abc | abcd
          type='Integer' max='9' cardinality='2' | 1, 9 | 1, 10
          type='Integer' cardinality='-2' | 1, 2, | 1, 2, 3
          type='String' g:kind='size' max='1M' | 1024 KiB | 1025K
          """)
  void aValueIsHeldToItsDeclaration(String rules, String good, String bad) {
    Setting setting = settings("<AD id='acme.x' " + rules + "/>").getFirst();
    setting.check(good);
    setting.check(" ");
    String message = assertThrows(OffloadException.class, () -> setting.check(bad)).getMessage();
    assertTrue(message.startsWith("ACME_X is '"), message);
  }

  @Test
  void filesAreReadAsEditorsSaveThem() {
    String xml = metatype("<AD id='a' type='Long'/>");
    assertEquals(1, Setting.of(new Acme(METATYPE, "\uFEFF" + xml)).size());
    assertEquals(1, Setting.of(new Acme(METATYPE, xml, StandardCharsets.UTF_16)).size());
    Acme flags = new Acme(COMPILER, "\uFEFFchips = a \\\r\n  b* \r\ntriples: t\r\n");
    assertEquals(List.of("a", "b*"), CompilerFlags.of(flags).getFirst().words("chips"));
  }

  @Test
  void anotherClassOrFileAddsNoSetting() {
    String own = metatype("<AD id='a b' type='Long'/>").replace("dev.gantry", "com.acme");
    assertEquals(List.of(), Setting.of(new Acme(METATYPE, own)));
    assertEquals(List.of(), Setting.of(new Acme(METATYPE, "name = A translation")));
  }

  @ParameterizedTest
  @CsvSource({"acme.dpeth, 1", "acme.dept, 1", "acme.deptth, 1", "acmedepth, 1", "zeta.depth, 0"})
  void onlyASlipInADeclaredNameIsRejected(String key, int complaints) {
    Configuration verdict =
        Configuration.EMPTY.followedBy(
            Map.of(key, "1"), settings("<AD id='acme.depth' type='Long'/>"));
    assertEquals(complaints, verdict.complaints().size());
    assertEquals(1 - complaints, verdict.undeclared().size());
  }

  private static void assertDamaged(Declaration bundle, String cause) {
    String message =
        assertThrows(OffloadException.class, () -> Declarations.check(bundle)).getMessage();
    assertTrue(message.startsWith("the bundle com.acme has a damaged "), message);
    assertTrue(message.contains(cause), message);
  }

  private static List<Setting> settings(String attributes) {
    return Setting.of(new Acme(METATYPE, metatype(attributes)));
  }

  private static String metatype(String attributes) {
    return "<MetaData xmlns:g='urn:gantry:metatype:1'><OCD id='dev.gantry'>%s</OCD></MetaData>"
        .formatted(attributes);
  }
}
