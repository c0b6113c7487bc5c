package dev.gantry.driver.kit.internal;

import dev.gantry.spi.ParameterType;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;

/** The symbol under which an image has a kernel: its name, or that name mangled. */
public final class KernelSymbol {
  private final String name;
  private final String symbol;

  private KernelSymbol(String name, String symbol) {
    this.name = name;
    this.symbol = symbol;
  }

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

  public String name() {
    return name;
  }

  public String symbol() {
    return symbol;
  }

  public boolean isMangled() {
    return !symbol.equals(name);
  }

  public Optional<List<ParameterType>> parameters() {
    return isMangled() ? Optional.of(MangledSignature.read(name, symbol)) : Optional.empty();
  }
}
