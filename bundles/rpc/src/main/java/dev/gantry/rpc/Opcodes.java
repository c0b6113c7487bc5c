package dev.gantry.rpc;

import java.util.HexFormat;

/** How messages spell an opcode. */
final class Opcodes {
  private Opcodes() {}

  static String describe(int opcode) {
    String digits = "opcode 0x" + HexFormat.of().toHexDigits(opcode);
    char owner = (char) (opcode >>> 24);
    return owner < 128 && Character.isLetter(owner)
        ? digits + " ('" + owner + "' << 24 | " + (opcode & 0xFFFFFF) + ")"
        : digits;
  }
}
