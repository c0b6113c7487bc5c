package dev.gantry.image;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.DeviceImage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The samples are a shared library of the JDK's, and containers made here around it. */
class ImagesTest {
  private static byte[] library() throws IOException {
    return Files.readAllBytes(Path.of(System.getProperty("java.home"), "lib", "libprefs.so"));
  }

  private static byte[] container(String triple, byte[] code) {
    byte[] strings = ("triple\0" + triple + "\0").getBytes(StandardCharsets.UTF_8);
    int codeAt = 88 + strings.length;
    return ByteBuffer.allocate(codeAt + code.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0xAD10FF10)
        .putInt(1)
        .putLong(codeAt + code.length)
        .putLong(32)
        .putLong(40)
        .putShort((short) 1)
        .putShort((short) 1)
        .putInt(0)
        .putLong(72)
        .putLong(1)
        .putLong(codeAt)
        .putLong(code.length)
        .putLong(88)
        .putLong(95)
        .put(strings)
        .put(code)
        .array();
  }

  private static void check(byte[] image) {
    try (Arena arena = Arena.ofConfined()) {
      Elf.read(Images.read(arena.allocateFrom(ValueLayout.JAVA_BYTE, image)).bytes())
          .checkLoadable();
    }
  }

  @Test
  void unwrapsAContainer() throws IOException {
    DeviceImage image =
        Images.read(MemorySegment.ofArray(container("x86_64-pc-linux-gnu", library())));
    assertEquals("x86_64-pc-linux-gnu", image.target());
    assertArrayEquals(library(), image.bytes().toArray(ValueLayout.JAVA_BYTE));
    Elf elf = Elf.read(image.bytes());
    elf.checkLoadable();
    assertTrue(
        elf.dynamicSymbols().stream()
            .anyMatch(symbol -> symbol.defined() && symbol.name().startsWith("Java_")));
  }

  @Test
  void refusesCodeThatContradictsItsLabel() throws IOException {
    byte[] image = container("nvptx64-nvidia-cuda", library());
    assertTrue(
        assertThrows(OffloadException.class, () -> check(image))
            .getMessage()
            .contains("its code is for x86_64"));
  }

  @Test
  void namesTheLimitOnSegments() throws IOException {
    byte[] image = library();
    ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN).putShort(56, (short) 257);
    assertRefused(image, "the segment table claims 257 entries, and the limit is 256");
  }

  @Test
  void namesTheLimitOnAContainersProperties() throws IOException {
    byte[] image = container("x86_64", library());
    ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN).putLong(48, 257);
    assertRefused(image, "claims 257 entries, and the limit is 256");
  }

  @Test
  void oneLongNameCannotBeReadWithoutEnd() {
    byte[] image = container("x".repeat(100_000), new byte[256 * 16]);
    ByteBuffer fields = ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN);
    int table = image.length - 256 * 16;
    fields.putLong(40, table).putLong(48, 256);
    for (int at = table; at < image.length; at += 16) {
      fields.putLong(at, 88).putLong(at + 8, 95);
    }
    assertRefused(image, "used over 64 times");
  }

  private static void assertRefused(byte[] image, String reason) {
    String message = assertThrows(OffloadException.class, () -> check(image)).getMessage();
    assertTrue(message.contains(reason), message);
  }

  @Test
  void refusesEveryTruncation() throws IOException {
    for (byte[] image : List.of(library(), container("x86_64", library()))) {
      for (int length = 0; length < image.length; length += 7) {
        byte[] part = Arrays.copyOf(image, length);
        assertEquals(
            ErrorCode.INVALID_BINARY,
            assertThrows(OffloadException.class, () -> check(part)).code());
      }
    }
  }

  @Test
  void randomDamageIsRefusedOrHarmlessToTheReader() throws IOException {
    byte[] whole = container("x86_64", library());
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] image = whole.clone();
      int at = random.nextInt(image.length - 8);
      Arrays.fill(
          image,
          at,
          at + 1 + random.nextInt(8),
          (byte) (random.nextBoolean() ? -1 : random.nextInt()));
      try {
        check(image);
      } catch (OffloadException expected) {
        refused++;
      }
    }
    assertTrue(refused > 500, refused + " refused");
  }
}
