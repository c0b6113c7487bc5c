package dev.gantry.itests.kernels;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes kernels without races, in every shape of control flow around barriers. The variables u0
 * and u1 are the same in a whole group, and v0 to v3 may differ, or only seem to.
 */
final class RandomKernels {
  private static final String KERNEL =
      """
      GANTRY_KERNEL void k%d(int n, const unsigned *in, unsigned *out) {
        GANTRY_SHARED unsigned s[128];
        unsigned x = gantry_thread(0), y = gantry_thread(1), own = y * gantry_threads(0) + x;
        unsigned count = gantry_threads(0) * gantry_threads(1), u0 = n, u1 = gantry_group(0);
        unsigned v0 = own, v1 = in[own], v2 = n, v3 = 1, p[4] = {0};
        out += gantry_group(0) * count + own;
      %s
        *out += u0 + 3 * u1 + 5 * v0 + 7 * v1 + 11 * v2 + 13 * v3 + 17 * p[v0 %% 4] + 19 * p[1];
      }
      """;

  private final Random random;
  private int loops;

  RandomKernels(long seed) {
    random = new Random(seed);
  }

  String source(int kernels) {
    return IntStream.range(0, kernels)
        .mapToObj(number -> KERNEL.formatted(number, several(7, () -> together(3, false))))
        .collect(Collectors.joining("", "#include <gantry/kernel.h>\n", ""));
  }

  /** Returns a statement that all threads of a group run. */
  private String together(int depth, boolean inLoop) {
    Supplier<String> body = () -> several(3, () -> together(depth - 1, inLoop));
    return switch (random.nextInt(depth == 0 ? 7 : 11)) {
      case 0 -> "gantry_barrier();";
      case 1 ->
          "s[own] = %s; gantry_barrier(); %s += s[(own + %s) %% count]; gantry_barrier();"
              .formatted(value(), variable(), uniform());
      case 2 ->
          "%s += gantry_group_%s(%s);"
              .formatted(pick("u0", "v1"), pick("sum", "min", "max"), value());
      case 3 -> "%s = %s * 3 + %s;".formatted(pick("u0", "u1"), uniform(), uniform());
      case 4 ->
          "if (%s %% 5 == 0) %s;"
              .formatted(uniform(), inLoop ? pick("break", "continue") : "return");
      case 5, 6 -> apart(2);
      case 7 -> "if (%s & 1) {%s} else {%s}".formatted(uniform(), body.get(), body.get());
      case 8 ->
          "switch (%s %% 4) { case 0: {%s} case 1: case 2: {%s} }"
              .formatted(uniform(), body.get(), body.get());
      default ->
          "for (unsigned i%d = 0, end = %s %% 4; i%1$d < end; i%1$d++) { u1 += i%1$d; %s }"
              .formatted(loops++, uniform(), several(3, () -> together(depth - 1, true)));
    };
  }

  /** Returns one that each thread may run or not. */
  private String apart(int depth) {
    Supplier<String> body = () -> several(2, () -> apart(depth - 1));
    return switch (random.nextInt(depth == 0 ? 4 : 9)) {
      case 0 -> "%s = %s;".formatted(variable(), pick(uniform(), value()));
      case 1 -> "%s += %s * %s;".formatted(variable(), value(), value());
      case 2 -> "p[%s %% 4] += %s;".formatted(value(), value());
      case 3 -> "*out = *out * 3 + %s;".formatted(value());
      case 4, 5, 6 ->
          "if (%s) {%s} else {%s}".formatted(condition(), body.get(), pick("", body.get()));
      case 7 -> "for (v3 = 0; v3 < 6 && in[own + v3] % 3; v3++) v2 = v2 * 2 + 1;";
      default ->
          "for (unsigned i%d = 0; i%1$d < 3; i%1$d++) { %s if (%s) break; }"
              .formatted(loops++, body.get(), condition());
    };
  }

  private String condition() {
    String index =
        pick(
            "x",
            "(int)x - 4",
            "x - 4",
            "x + u1",
            "gantry_index(0)",
            "(long)(x - 9)",
            "(int)(x + 0x7FFFFFFA)",
            "y",
            value());
    String bound = pick("n", "0", "7", "(int)y", "u0 % 40", "-2", "(long)n + gantry_group(0)");
    String comparison = pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
    String single = pick(index + comparison + bound, bound + comparison + index);
    return random.nextInt(4) == 0
        ? "(" + single + pick(" && ", " || ") + condition() + ")"
        : single;
  }

  private String value() {
    return pick(variable(), variable(), uniform(), "x", "(own / (u1 | 1))", "in[own + 1]", "p[2]");
  }

  private String uniform() {
    return pick("u0", "u1", "(unsigned)n", "in[3]", random.nextInt(9) + "u");
  }

  private String variable() {
    return "v" + random.nextInt(4);
  }

  private String several(int most, Supplier<String> statement) {
    return Stream.generate(statement)
        .limit(1 + random.nextInt(most))
        .collect(Collectors.joining("\n"));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
