package dev.gantry.itests.tools;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.nio.file.Path;
import java.util.List;

/** Builds and packs C tools, as their vendor would. */
public final class Packs {
  static final Path SOURCES = Checkout.FIXTURES.resolve("tools");
  static final List<String> LIBRARY = List.of("-Wall", "-Wextra", "-Werror", "-shared", "-fPIC");

  private Packs() {}

  /** Builds counting_tool.cpp as libcounting.so, which needs a liblabel.so. */
  public static void buildCounting(Path folder, String... flags) {
    buildLabel(folder, "none");
    Outcome.of(
            folder,
            "clang++-22",
            LIBRARY,
            List.of(flags),
            SOURCES.resolve("counting_tool.cpp"),
            List.of("-L.", "-llabel", "-o", "libcounting.so"))
        .ended(0, "");
  }

  /** Packs that tool as LABEL.jar, with a private library that has the label. */
  public static Path packCounting(Path folder, String name, String label) {
    buildLabel(folder, label);
    pack(folder, "libcounting.so", "liblabel.so", "--name", name, "-o", label + ".jar")
        .ended(0, "");
    return folder.resolve(label + ".jar");
  }

  /** Builds log_tool.c as liblog.so, and packs it. */
  static Path packLog(Path folder) {
    Outcome.of(folder, "clang-22", LIBRARY, SOURCES.resolve("log_tool.c"), "-o", "liblog.so")
        .ended(0, "");
    pack(folder, "liblog.so").ended(0, "");
    return folder.resolve("log.jar");
  }

  static Outcome pack(Path folder, Object... words) {
    return Outcome.of(folder, Checkout.GANTRY, "plugin", "pack", List.of(words));
  }

  private static void buildLabel(Path folder, String label) {
    Outcome.of(
            folder,
            "clang-22",
            LIBRARY,
            "-DLABEL=\"" + label + "\"",
            SOURCES.resolve("label.c"),
            List.of("-Wl,-soname,liblabel.so", "-o", "liblabel.so"))
        .ended(0, "");
  }
}
