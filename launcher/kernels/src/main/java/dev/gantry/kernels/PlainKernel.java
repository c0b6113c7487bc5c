package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A kernel, and what the functions that are written for it have in common. */
final class PlainKernel {
  private static final Map<String, Integer> SIZES =
      Map.of("i1", 1, "i8", 1, "i16", 2, "i32", 4, "i64", 8, "float", 4, "double", 8, "ptr", 8);
  private static final Pattern PLACE = Pattern.compile("\\b(file|line|unit): [!\\d]+");

  final IrModule module;
  final IrFunction function;

  /**
   * Debug information for a function of ours.
   *
   * @param ofFunction what ends its header
   * @param ofCall what ends each of its calls
   */
  record Scope(String ofFunction, String ofCall) {}

  private PlainKernel(IrModule module, IrFunction function) {
    this.module = module;
    this.function = function;
  }

  /** Leaves out a kernel whose parameters no launch can pass. The runtime says why. */
  static List<PlainKernel> allOf(IrModule module) {
    return module.functions.values().stream()
        .filter(each -> each.header().contains(Names.KERNEL_SECTION))
        .filter(each -> !each.header().matches("define (internal|private) .*"))
        .filter(each -> each.parameters().stream().allMatch(PlainKernel::canPass))
        .map(each -> new PlainKernel(module, each))
        .toList();
  }

  static int sizeOf(IrFunction.Parameter parameter) {
    return SIZES.getOrDefault(parameter.type(), 0);
  }

  String nameOf(String part) {
    return Syntax.prefixed("gantry." + part + ".", function.name());
  }

  /** Returns its name in the source. */
  String sourceName() {
    return sourceNameOf(function.name());
  }

  static String sourceNameOf(String symbol) {
    Matcher mangled = Pattern.compile("_ZL?(\\d+)(.*)").matcher(Syntax.bare(symbol));
    return mangled.matches()
        ? mangled.group(2).substring(0, Integer.parseInt(mangled.group(1)))
        : Syntax.bare(symbol);
  }

  /** Returns its parameters under names of ours, which nothing else in a function has. */
  List<IrFunction.Parameter> parameters() {
    List<IrFunction.Parameter> all = new ArrayList<>();
    for (IrFunction.Parameter each : function.parameters()) {
      all.add(
          new IrFunction.Parameter(
              each.type(), each.declaration(), "%gantry.argument." + all.size()));
    }
    return all;
  }

  /** Returns them for a header or a call, each with a comma after it. */
  String parameterList() {
    return parameters().stream()
        .map(each -> each.type() + " " + each.name() + ", ")
        .collect(Collectors.joining());
  }

  /** Returns the attributes that say how it was compiled. What it does is inferred anew. */
  String attributes() {
    return module.attributesOf(function).stream()
        .filter(each -> each.startsWith("\"") || each.matches("uwtable.*|ssp.*|strictfp"))
        .collect(Collectors.joining(" "));
  }

  /** Without a scope in each function that it is inlined into, its code would lose its lines. */
  Scope newScope() {
    Map<String, String> place = new HashMap<>();
    PLACE
        .matcher(module.subprogramOf(function).orElse(""))
        .results()
        .forEach(found -> place.put(found.group(1), found.group()));
    if (place.isEmpty()) {
      return new Scope("", "");
    }
    String scope =
        module.addMetadata(
            ("distinct !DISubprogram(name: \"groups of %s\", %s, type: !DISubroutineType(types: !{}),"
                    + " flags: DIFlagArtificial, spFlags: DISPFlagDefinition)")
                .formatted(sourceName(), String.join(", ", place.values())));
    String line = place.getOrDefault("line", "line: 0");
    return new Scope(
        " !dbg " + scope,
        ", !dbg " + module.addMetadata("!DILocation(" + line + ", scope: " + scope + ")"));
  }

  private static boolean canPass(IrFunction.Parameter parameter) {
    return sizeOf(parameter) > 0 && !parameter.declaration().matches(".* (byval|sret)\\(.*");
  }
}
