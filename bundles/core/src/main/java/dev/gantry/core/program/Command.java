package dev.gantry.core.program;

import dev.gantry.spi.Commands;

/** A copy, fill or launch whose arguments have been checked. It may be submitted many times. */
@FunctionalInterface
public interface Command {
  void submitTo(Commands commands);
}
