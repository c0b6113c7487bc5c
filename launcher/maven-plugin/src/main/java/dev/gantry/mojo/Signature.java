package dev.gantry.mojo;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.plugin.MojoFailureException;

/**
 * A kernel as Java sees it.
 *
 * @param name as it is in the source
 * @param parameters in their order
 */
record Signature(String name, List<Signature.Value> parameters) {
  /** The host's kernels are in a section of their own, and a GPU's have a calling convention. */
  private static final Pattern KERNEL =
      Pattern.compile(
          "define (?!internal)(?=.*(?:_kernel |\\.gantry_kernels\"))[^@]*@\"?([^(\"]+)\"?\\((.*)");

  private static final Pattern MANGLED = Pattern.compile("_Z(\\d+)(.*)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(\\p{XDigit}{2})");
  private static final Map<String, String> JAVA_TYPES =
      Map.of(
          "i1", "boolean", "i8", "byte", "i16", "short", "i32", "int", "i64", "long", "float",
          "float", "double", "double", "ptr", "Pointer");

  /**
   * A parameter.
   *
   * @param type in Java
   * @param name as it is in the source, or empty
   */
  record Value(String type, String name) {}

  /** Reads the kernels from LLVM IR in which values have their names. */
  static List<Signature> allIn(String module) throws MojoFailureException {
    List<Signature> all = new ArrayList<>();
    for (String line : module.lines().toList()) {
      Matcher kernel = KERNEL.matcher(line);
      if (kernel.matches()) {
        String name = nameOf(kernel.group(1));
        if (all.stream().anyMatch(other -> other.name.equals(name))) {
          throw new MojoFailureException("there are two kernels with the name " + name);
        }
        all.add(new Signature(name, parametersOf(name, kernel.group(2))));
      }
    }
    return all;
  }

  private static String nameOf(String symbol) throws MojoFailureException {
    Matcher mangled = MANGLED.matcher(symbol);
    if (!mangled.matches()) {
      throw new MojoFailureException(
          "the kernel "
              + symbol
              + " is inside a namespace or class, where Gantry does not find it");
    }
    return text(bytes(mangled.group(2)).substring(0, Integer.parseInt(mangled.group(1))));
  }

  private static List<Value> parametersOf(String kernel, String rest) throws MojoFailureException {
    String list = rest;
    for (String earlier = ""; !earlier.equals(list); list = list.replaceAll("\\([^()]*\\)", "")) {
      earlier = list;
    }
    List<Value> values = new ArrayList<>();
    for (String each : list.substring(0, list.indexOf(')')).split(", ", -1)) {
      if (each.isEmpty()) {
        continue;
      }
      String type = JAVA_TYPES.get(each.substring(0, each.indexOf(' ')));
      String name = text(bytes(each.substring(each.lastIndexOf('%') + 1).replace("\"", "")));
      boolean isStructure =
          each.matches(".* by(val|ref) .*")
              || (name.contains(".") && !each.startsWith("ptr addrspace"));
      if (type == null || isStructure) {
        throw new MojoFailureException(
            "parameter "
                + (values.size() + 1)
                + " of the kernel "
                + kernel
                + " is not an integer, float, double or pointer; pass a structure through a buffer");
      }
      values.add(new Value(type, name.replaceFirst("\\..*|^\\d+$", "")));
    }
    return values;
  }

  /** Returns a character for each byte of a name, some of which LLVM writes as escapes. */
  private static String bytes(String name) {
    return ESCAPE
        .matcher(name)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1), 16))));
  }

  private static String text(String bytes) {
    return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }
}
