package dev.gantry.mojo;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;
import org.apache.maven.plugin.MojoFailureException;

/** The Java class of one source: {@code com/acme/top-k.c} gives {@code com.acme.TopKKernels}. */
final class KernelsClass {
  private static final String CLASS =
      """
      // Written by gantry-maven-plugin. Change the kernels' source instead.
      {package}
      import dev.gantry.api.Device;
      import dev.gantry.api.Gantry;
      import dev.gantry.api.Grid;
      import dev.gantry.api.Kernel;
      import dev.gantry.api.Launch;
      import dev.gantry.api.Pointer;
      import dev.gantry.api.Program;
      import java.net.URL;

      /** The kernels of one source, loaded on a device. */
      public final class {Name} implements AutoCloseable {
        private final Program program;
        private final Kernel[] kernels;

        private {Name}(Program program) {
          this.program = program;
          try {
            kernels = new Kernel[] {{kernels}};
          } catch (RuntimeException failure) {
            program.close();
            throw failure;
          }
        }

        /** Loads them on the best device that they were compiled for. */
        public static {Name} load(Gantry gantry) {
          return load(gantry.deviceFor(image()));
        }

        /** Loads them on a device. */
        public static {Name} load(Device device) {
          return new {Name}(device.load(image()));
        }

        /** Returns their image. */
        public static URL image() {
          return {Name}.class.getResource("{image}");
        }

        /** Returns the device that they are loaded on. */
        public Device device() {
          return program.device();
        }

        /** Returns their program, which also has their globals. */
        public Program program() {
          return program;
        }
      {methods}
        /** Unloads them, once the work that is queued now is over. */
        @Override
        public void close() {
          program.close();
        }
      }
      """;

  private static final String METHODS =
      """

        /** Runs the kernel, and returns when it is done. */
        public void {run}({parameters}) {
          {bind}({arguments}).run();
        }

        /** Packs the kernel's arguments for a queue, a graph or many runs. */
        public Launch {bind}({parameters}) {
          return this.kernels[{index}].bind({arguments});
        }
      """;

  final String name;
  private final String packageName;

  /** Takes the source's path below the folder of all kernels. */
  KernelsClass(Path source) throws MojoFailureException {
    name = capitalised(source.getFileName().toString().replaceFirst("\\.[^.]*$", "")) + "Kernels";
    packageName = Objects.toString(source.getParent(), "").replace('/', '.');
    if (!SourceVersion.isName(packageName.isEmpty() ? name : packageName + "." + name)) {
      throw new MojoFailureException(
          source
              + " would give the class "
              + name
              + " in the package '"
              + packageName
              + "', which Java does not allow; rename the file or its folder");
    }
  }

  String imageName() {
    return name + ".image";
  }

  String source(List<Signature> kernels) {
    StringBuilder methods = new StringBuilder();
    Set<String> taken = new HashSet<>();
    for (int index = 0; index < kernels.size(); index++) {
      Signature kernel = kernels.get(index);
      Set<String> names = new HashSet<>();
      List<String> arguments = new ArrayList<>(List.of(unused("grid", names)));
      List<String> parameters = new ArrayList<>(List.of("Grid grid"));
      for (Signature.Value value : kernel.parameters()) {
        String own = unused(value.name().isEmpty() ? "value" : value.name(), names);
        arguments.add(own);
        parameters.add(value.type() + " " + own);
      }
      String camel = capitalised(kernel.name());
      methods.append(
          METHODS
              .replace("{run}", unused(inCamelCase(kernel.name()), taken))
              .replace("{bind}", unused("bind" + camel, taken))
              .replace("{index}", Integer.toString(index))
              .replace("{parameters}", String.join(", ", parameters))
              .replace("{arguments}", String.join(", ", arguments)));
    }
    String text =
        CLASS
            .replace("{package}", packageName.isEmpty() ? "" : "package " + packageName + ";\n")
            .replace("{Name}", name)
            .replace("{image}", imageName())
            .replace(
                "{kernels}",
                kernels.stream()
                    .map(each -> "program.kernel(\"" + each.name() + "\")")
                    .collect(Collectors.joining(", ")))
            .replace("{methods}", methods);
    // It must not depend on the encoding that the project gives its compiler.
    return Pattern.compile("[\\x{80}-\\x{FFFF}]")
        .matcher(text)
        .replaceAll(found -> String.format("\\\\u%04x", (int) found.group().charAt(0)));
  }

  /** Adds underscores to a keyword of Java's, or to a name that is taken. */
  private static String unused(String wanted, Set<String> taken) {
    String name = wanted;
    while (SourceVersion.isKeyword(name) || name.equals("yield") || !taken.add(name)) {
      name += "_";
    }
    return name;
  }

  private static String inCamelCase(String words) {
    return Pattern.compile("(?<=[\\p{L}\\p{N}])[^\\p{L}\\p{N}]+([\\p{L}\\p{N}])")
        .matcher(words)
        .replaceAll(found -> found.group(1).toUpperCase(Locale.ROOT));
  }

  private static String capitalised(String words) {
    String joined = inCamelCase(words);
    return joined.substring(0, 1).toUpperCase(Locale.ROOT) + joined.substring(1);
  }
}
