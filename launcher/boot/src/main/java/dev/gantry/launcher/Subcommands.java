package dev.gantry.launcher;

import dev.gantry.OffloadException;
import java.util.function.Supplier;

/** How the subcommands that are written in Java end. */
final class Subcommands {
  private Subcommands() {}

  /** Prints a command's output, or one line for its failure, and exits. */
  static void run(Supplier<String> command) {
    try {
      System.out.print(command.get());
      System.exit(0);
    } catch (RuntimeException | LinkageError failure) {
      printError(failure);
      System.exit(1);
    }
  }

  static void printError(Throwable failure) {
    System.err.println("gantry: error: " + OffloadException.from(failure).getMessage());
  }
}
