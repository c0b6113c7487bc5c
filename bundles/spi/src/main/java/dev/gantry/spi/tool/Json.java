package dev.gantry.spi.tool;

import java.util.HexFormat;

/**
 * For tools that write JSON.
 *
 * @since 1.2
 */
public final class Json {
  private Json() {}

  /** Returns any text as a JSON string, with its quotes. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      if (next == '"' || next == '\\') {
        quoted.append('\\').append(next);
      } else if (Character.isISOControl(next)) {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(next));
      } else {
        quoted.append(next);
      }
    }
    return quoted.append('"').toString();
  }
}
