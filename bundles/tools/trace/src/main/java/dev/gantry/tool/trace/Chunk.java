package dev.gantry.tool.trace;

import java.nio.charset.StandardCharsets;

/** Text on its way to the file. The caller makes sure of the room. */
final class Chunk {
  private static final int MAX_DIGITS = 19;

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
    int digits = 1;
    for (long limit = 10; digits < MAX_DIGITS && natural >= limit; limit *= 10) {
      digits++;
    }
    return addDigits(natural, digits);
  }

  /** The format's unit is the microsecond. */
  Chunk addMicros(long nanos) {
    add(nanos / 1000);
    bytes[length++] = '.';
    return addDigits(nanos % 1000, 3);
  }

  private Chunk addDigits(long natural, int digits) {
    long rest = natural;
    for (int at = length + digits - 1; at >= length; at--) {
      bytes[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    length += digits;
    return this;
  }
}
