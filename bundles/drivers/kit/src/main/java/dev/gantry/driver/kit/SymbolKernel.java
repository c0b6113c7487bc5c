package dev.gantry.driver.kit;

import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import java.util.List;
import java.util.Optional;

/** A kernel whose symbol gives its name and parameters. */
public abstract class SymbolKernel implements Kernel {
  private final KernelSymbol symbol;

  /** Takes what {@link KernelSymbol#find} has found. */
  protected SymbolKernel(KernelSymbol symbol) {
    this.symbol = symbol;
  }

  @Override
  public final String name() {
    return symbol.name();
  }

  @Override
  public final Optional<List<ParameterType>> parameters() {
    return symbol.parameters();
  }
}
