package dev.gantry.ompt;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.lang.foreign.Arena;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns symbols back into the names that a source has. */
final class Demangling {
  private static final Pattern REGION =
      Pattern.compile("__omp_offloading_\\p{XDigit}+_\\p{XDigit}+_(.+)(_l\\d+(?:_\\d+)?)");

  /** flang writes capitals for the scopes, and the last one leads the name. */
  private static final Pattern FORTRAN = Pattern.compile("_Q\\w*[A-Z]([a-z][a-z0-9_]*)");

  private static final String DEMANGLE = "__cxa_demangle";

  private Demangling() {}

  static String of(String symbol) {
    Matcher region = REGION.matcher(symbol);
    if (region.matches()) {
      return of(region.group(1)) + region.group(2);
    }
    Matcher fortran = FORTRAN.matcher(symbol);
    if (fortran.matches()) {
      return fortran.group(1);
    }
    return symbol.startsWith("_Z") ? ofCxx(symbol) : symbol;
  }

  /** The JVM's own copy of the function is hidden, but a C++ program has one. */
  private static String ofCxx(String symbol) {
    Optional<ProgramLibrary> library = ProgramLibrary.defining(DEMANGLE);
    if (library.isEmpty()) {
      return symbol;
    }
    try (Arena arena = Arena.ofConfined()) {
      long text =
          new NativeFunction(library.get().address(DEMANGLE))
              .call(arena.allocateFrom(symbol).address());
      String name = text == 0 ? symbol : NativeMemory.getString(text);
      new NativeFunction(library.get().address("free")).call(text); // It may be the program's own.
      return name;
    }
  }
}
