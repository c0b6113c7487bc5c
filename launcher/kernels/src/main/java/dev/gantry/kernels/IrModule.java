package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file of LLVM IR, as its tools print it. */
final class IrModule {
  private static final Pattern DEFINITION = Pattern.compile("(?:attributes )?([#!%].*?) = (.*)");
  private static final Pattern ATTRIBUTE_GROUP = Pattern.compile("\\)[^)]*? (#\\d+)");
  private static final Pattern SUBPROGRAM = Pattern.compile(" !dbg (!\\d+)");

  final Map<String, IrFunction> functions = new LinkedHashMap<>();

  /** All that is outside the functions' definitions. */
  final List<String> lines = new ArrayList<>();

  /** Types, groups of attributes and metadata, by name. */
  private final Map<String, String> definitions = new HashMap<>();

  private int nextMetadata;

  IrModule(String text) {
    for (Iterator<String> rest = text.lines().iterator(); rest.hasNext(); ) {
      String line = rest.next();
      if (line.startsWith("define ")) {
        List<String> body = new ArrayList<>();
        for (String next = rest.next(); !next.equals("}"); next = rest.next()) {
          body.add(next);
        }
        put(new IrFunction(line, body));
      } else if (!line.startsWith("^") && !line.startsWith(";")) {
        add(line);
      }
    }
  }

  void put(IrFunction function) {
    functions.put(function.name(), function);
  }

  void put(String header, String body) {
    put(new IrFunction(header + " {", body.lines().toList()));
  }

  void add(String line) {
    lines.add(line);
    Matcher definition = DEFINITION.matcher(line);
    if (definition.matches()) {
      String name = definition.group(1);
      definitions.put(name, definition.group(2));
      if (name.matches("!\\d+")) {
        nextMetadata = Math.max(nextMetadata, Integer.parseInt(name.substring(1)) + 1);
      }
    }
  }

  /** Adds metadata, and returns its name. */
  String addMetadata(String node) {
    String name = "!" + nextMetadata;
    add(name + " = " + node);
    return name;
  }

  /** Returns what a named structure consists of, and any other type as it is. */
  String resolve(String type) {
    return definitions.getOrDefault(type, type).replaceFirst("^type ", "");
  }

  List<String> attributesOf(IrFunction function) {
    return Syntax.split(Syntax.inside(lookUp(ATTRIBUTE_GROUP, function).orElse("{}"), '{'), ' ');
  }

  /** Returns a function's debug information. */
  Optional<String> subprogramOf(IrFunction function) {
    return lookUp(SUBPROGRAM, function);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    lines.forEach(line -> text.append(line).append('\n'));
    functions.values().forEach(text::append);
    return text.toString();
  }

  private Optional<String> lookUp(Pattern reference, IrFunction function) {
    Matcher found = reference.matcher(function.header());
    return Optional.ofNullable(found.find() ? definitions.get(found.group(1)) : null);
  }
}
