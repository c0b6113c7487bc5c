package dev.gantry.kernels;

import java.util.List;

/**
 * Instructions that run in a row.
 *
 * @param name as a branch names it
 * @param instructions of which the last says where to go on
 */
record Block(String name, List<Instruction> instructions) {
  Instruction terminator() {
    return instructions.getLast();
  }

  List<Instruction> phis() {
    return instructions.stream().takeWhile(each -> each.is("phi")).toList();
  }
}
