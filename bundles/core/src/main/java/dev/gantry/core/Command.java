package dev.gantry.core;

import dev.gantry.spi.Commands;

/** A copy, fill or launch whose arguments have been checked. It may be submitted many times. */
@FunctionalInterface
public interface Command {
  void submitTo(Commands commands);
}
