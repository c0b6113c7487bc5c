package dev.gantry.kernels;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The program that link/host-kernels.sh runs: {@code OPT INPUT.ll OUTPUT.ll}. */
public final class KernelCompiler {
  private static final String PASSES =
      "forceattrs,always-inline,cgscc(inline),"
          + "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,instnamer)";

  private KernelCompiler() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path output = Path.of(arguments[2]);
    try {
      IrModule module = read(Path.of(arguments[1]));
      Set<String> waiting = thoseThatWait(module);
      Files.writeString(output, withWrappers(module, waiting), StandardCharsets.ISO_8859_1);
      inline(arguments[0], output, waiting);
      Files.writeString(output, withLoops(read(output), waiting), StandardCharsets.ISO_8859_1);
    } catch (Refusal refusal) {
      System.err.println("gantry: error: " + refusal.getMessage());
      System.exit(1);
    }
  }

  private static IrModule read(Path file) throws IOException {
    return new IrModule(Files.readString(file, StandardCharsets.ISO_8859_1));
  }

  /** Returns the functions that have a barrier, or that name one which has. */
  private static Set<String> thoseThatWait(IrModule module) {
    Map<String, Set<String>> mentions = new HashMap<>();
    module.functions.forEach((name, function) -> mentions.put(name, function.mentions()));
    Set<String> waiting = new TreeSet<>(Set.of(Names.BARRIER));
    while (mentions
        .entrySet()
        .removeIf(
            each ->
                !Collections.disjoint(each.getValue(), waiting) && waiting.add(each.getKey()))) {
      // Each round finds the callers of the last.
    }
    waiting.remove(Names.BARRIER);
    return waiting;
  }

  /** Each kernel gets a caller that takes in its code. One that is being debugged stays apart. */
  private static String withWrappers(IrModule module, Set<String> waiting) {
    for (PlainKernel kernel : PlainKernel.allOf(module)) {
      String name = kernel.function.name();
      boolean staysApart =
          module.attributesOf(kernel.function).contains("optnone") && !waiting.contains(name);
      String parameters =
          kernel.parameters().stream()
              .map(each -> each.type() + extensionOf(each) + " " + each.name())
              .collect(Collectors.joining(", "));
      PlainKernel.Scope scope = kernel.newScope();
      module.put(
          "define hidden void %s(%s) convergent %s%s"
              .formatted(
                  kernel.nameOf("step"), parameters, kernel.attributes(), scope.ofFunction()),
          "call %s %s(%s) convergent %s%s\nret void"
              .formatted(
                  Syntax.firstType(kernel.function.header()),
                  name,
                  parameters,
                  staysApart ? "" : "alwaysinline",
                  scope.ofCall()));
    }
    return module.toString();
  }

  private static String extensionOf(IrFunction.Parameter parameter) {
    return Stream.of(" zeroext", " signext")
        .filter(parameter.declaration()::contains)
        .collect(Collectors.joining());
  }

  private static void inline(String opt, Path file, Set<String> waiting)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(opt, "-S", "-passes=" + PASSES, file.toString(), "-o", file.toString()));
    for (String function : waiting) {
      command.add("-force-remove-attribute=" + Syntax.bare(function) + ":optnone");
      command.add("-force-remove-attribute=" + Syntax.bare(function) + ":noinline");
      command.add("-force-attribute=" + Syntax.bare(function) + ":alwaysinline");
    }
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new Refusal("the kernels cannot be prepared for the host device");
    }
  }

  private static String withLoops(IrModule module, Set<String> waiting) {
    List<PlainKernel> kernels = PlainKernel.allOf(module);
    defineDynamicShared(module);
    for (PlainKernel kernel : kernels) {
      try {
        new GroupLoops(kernel, Objects.requireNonNull(module.functions.get(kernel.nameOf("step"))))
            .write();
      } catch (Refusal refusal) {
        throw new Refusal("the kernel " + kernel.sourceName() + " " + refusal.getMessage());
      }
    }
    retire(module, waiting);
    // The barriers have gone, and the mark would only hinder the optimiser.
    module.lines.replaceAll(
        line ->
            line.startsWith("attributes ")
                ? line.replace(" convergent", " \"was-convergent\"")
                : line);
    return module.toString();
  }

  /** Functions that were not inlined find the memory in the thread's own storage. */
  private static void defineDynamicShared(IrModule module) {
    if (module.lines.removeIf(
        line -> line.startsWith("declare ") && line.contains(Names.DYNAMIC_SHARED + "("))) {
      module.add("@gantry.shared = internal thread_local global ptr null");
      module.put(
          "define hidden ptr " + Names.DYNAMIC_SHARED + "()",
          """
          %own = call ptr @llvm.threadlocal.address.p0(ptr @gantry.shared)
          %memory = load ptr, ptr %own
          ret ptr %memory
          """);
    }
  }

  /** A function with a barrier runs only inside the steps. A kernel's symbol has to stay. */
  private static void retire(IrModule module, Set<String> waiting) {
    for (String name : waiting) {
      module.functions.computeIfPresent(
          name,
          (_, function) ->
              new IrFunction(function.header(), List.of("call void @llvm.trap()", "unreachable")));
    }
    Set<String> mentioned = new TreeSet<>();
    module.functions.values().forEach(each -> mentioned.addAll(each.mentions()));
    module.lines.stream()
        .filter(line -> line.startsWith("@") && !line.matches("@llvm\\.(compiler\\.)?used .*"))
        .forEach(line -> mentioned.addAll(Syntax.globals(line)));
    mentioned.retainAll(waiting);
    if (!mentioned.isEmpty()) {
      throw new Refusal(
          "the function "
              + PlainKernel.sourceNameOf(mentioned.iterator().next())
              + " has a barrier, and so can be called neither by itself nor through a pointer");
    }
  }
}
