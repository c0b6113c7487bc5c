package dev.gantry.core;

import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import java.util.List;
import java.util.Optional;

/** A kernel of a {@link LoadedProgram}. */
public final class LoadedKernel {
  private final String name;
  private final Optional<List<ParameterType>> parameters;
  private Kernel current;

  LoadedKernel(String name, Kernel kernel) {
    this.name = name;
    parameters = kernel.parameters().map(List::copyOf);
    current = kernel;
  }

  public String name() {
    return name;
  }

  /** Returns the parameters' types, if the image describes them. */
  public Optional<List<ParameterType>> parameters() {
    return parameters;
  }

  /** Returns the driver's object, which is good until the caller leaves the gate. */
  public Kernel current() {
    return current;
  }

  void switchTo(Kernel adopted) {
    current = adopted;
  }
}
