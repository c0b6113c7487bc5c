package dev.gantry.image;

import dev.gantry.spi.ParameterType;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * The symbol under which an image has a kernel: its name, or that name mangled. {@code
 * gantry/kernel.h} has the names of plain kernels mangled, so that they tell their parameters.
 */
public final class KernelSymbol {
  private final String name;
  private final String symbol;

  private KernelSymbol(String name, String symbol) {
    this.name = name;
    this.symbol = symbol;
  }

  /**
   * Finds a kernel by its name in the source, among {@link Images#symbols} or {@link
   * Spirv#kernels}.
   */
  public static Optional<KernelSymbol> find(NavigableSet<String> symbols, String name) {
    if (symbols.contains(name)) {
      return Optional.of(new KernelSymbol(name, name));
    }
    String prefix = MangledSignature.prefixOf(name);
    String next = symbols.ceiling(prefix);
    return next != null && next.startsWith(prefix)
        ? Optional.of(new KernelSymbol(name, next))
        : Optional.empty();
  }

  /** Returns the name that it was asked for by. */
  public String name() {
    return name;
  }

  /** Returns the symbol, which is what a vendor's library knows it by. */
  public String symbol() {
    return symbol;
  }

  /** Tells whether the two differ. */
  public boolean isMangled() {
    return !symbol.equals(name);
  }

  /**
   * Returns the types of its parameters, if the symbol is mangled.
   *
   * @throws dev.gantry.OffloadException if a launch cannot pass one of them
   */
  public Optional<List<ParameterType>> parameters() {
    return isMangled() ? Optional.of(MangledSignature.read(name, symbol)) : Optional.empty();
  }
}
