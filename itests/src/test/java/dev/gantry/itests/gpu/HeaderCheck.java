package dev.gantry.itests.gpu;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Has the C compiler compare a class of constants with a vendor's header. A constant has the name
 * that it has there; {@code TYPE__} is a size, and {@code TYPE__field} an offset.
 */
final class HeaderCheck {
  private final StringBuilder source = new StringBuilder("#include <stddef.h>\n");

  HeaderCheck(String... headers) {
    Stream.of(headers).forEach(header -> line("#include <" + header + ">"));
  }

  HeaderCheck constantsOf(String className) throws ReflectiveOperationException {
    for (Field field : Class.forName(className).getDeclaredFields()) {
      field.setAccessible(true);
      String[] parts = field.getName().split("__", 2);
      String inC =
          parts.length == 1
              ? parts[0]
              : parts[1].isEmpty()
                  ? "sizeof(" + parts[0] + ")"
                  : "offsetof(" + parts[0] + ", " + parts[1].replace("__", ".") + ")";
      holds(inC + " == " + field.get(null));
    }
    return this;
  }

  /** Returns the field {@code symbol} of each of an enumeration's values. */
  static List<String> symbolsOf(String enumName) throws ReflectiveOperationException {
    Field field = Class.forName(enumName).getDeclaredField("symbol");
    field.setAccessible(true);
    List<String> symbols = new ArrayList<>();
    for (Object value : field.getDeclaringClass().getEnumConstants()) {
      symbols.add((String) field.get(value));
    }
    return symbols;
  }

  HeaderCheck holds(String condition) {
    return line("_Static_assert(" + condition + ", \"\");");
  }

  HeaderCheck line(String text) {
    source.append(text).append('\n');
    return this;
  }

  Outcome compile(Path folder, String includeFolder) throws IOException {
    Path file = Files.writeString(folder.resolve("check.c"), source);
    return Outcome.of(
        folder,
        "clang-22",
        "-fsyntax-only",
        "-Wno-gnu-folding-constant",
        "-isystem",
        includeFolder,
        file);
  }

  /** Runs a function of the scripts' that prints where something is installed. */
  static String ask(Path folder, String command) {
    return Outcome.of(
            folder,
            "bash",
            "-c",
            ". \"$0\"; " + command,
            Checkout.ROOT.resolve("launcher/dist/scripts/prerequisites.sh"))
        .succeeded()
        .out()
        .strip();
  }
}
