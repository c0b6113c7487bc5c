package dev.gantry.tool.trace;

import java.util.HexFormat;

/** Writes JSON's strings. */
final class Json {
  private Json() {}

  static String quote(String text) {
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
