package dev.gantry.tool.trace;

import java.nio.charset.StandardCharsets;

/** Text on its way to the file. The caller makes sure of the room. */
final class Chunk {
  byte[] bytes;
  int length;

  Chunk(int capacity) {
    bytes = new byte[capacity];
  }

  static byte[] text(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  Chunk add(byte[] text) {
    System.arraycopy(text, 0, bytes, length, text.length);
    length += text.length;
    return this;
  }

  Chunk add(long natural) {
    if (natural >= 1000) {
      return add(natural / 1000).addThreeDigits((int) (natural % 1000));
    }
    int small = (int) natural;
    if (small >= 100) {
      return addThreeDigits(small);
    }
    if (small >= 10) {
      bytes[length++] = (byte) ('0' + small / 10);
    }
    bytes[length++] = (byte) ('0' + small % 10);
    return this;
  }

  /** The format's unit is the microsecond. */
  Chunk addMicros(long nanos) {
    add(nanos / 1000);
    bytes[length++] = '.';
    return addThreeDigits((int) (nanos % 1000));
  }

  private Chunk addThreeDigits(int natural) {
    byte[] into = bytes;
    int at = length;
    into[at] = (byte) ('0' + natural / 100);
    into[at + 1] = (byte) ('0' + natural / 10 % 10);
    into[at + 2] = (byte) ('0' + natural % 10);
    length = at + 3;
    return this;
  }
}
