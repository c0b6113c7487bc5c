package dev.gantry.mojo;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.FileUtils;

/** Compiles each source of kernels to an image, and writes a Java class that runs them. */
@Mojo(name = "compile", defaultPhase = LifecyclePhase.GENERATE_SOURCES, threadSafe = true)
@SuppressWarnings("NullAway.Init") // Maven sets the fields.
public final class CompileMojo extends AbstractMojo {
  @Parameter(defaultValue = "${project}", readonly = true, required = true)
  private MavenProject project;

  /** Where the sources are. The folder of each is the package of its class. */
  @Parameter(defaultValue = "${project.basedir}/src/main/kernels")
  private File sourceDirectory;

  /** The chips, separated by commas, as {@code --offload-arch} takes them. */
  @Parameter(property = "gantry.chips", defaultValue = "host")
  private String chips;

  /** Further arguments of {@code gantry cc --kernel}. */
  @Parameter(property = "gantry.flags")
  private List<String> flags = List.of();

  /** The command of Gantry's installation. */
  @Parameter(property = "gantry.command", defaultValue = "gantry")
  private String command;

  @Override
  public void execute() throws MojoExecutionException, MojoFailureException {
    Path build = Path.of(project.getBuild().getDirectory());
    Path classes = build.resolve("generated-sources/kernels");
    Path images = build.resolve("generated-resources/kernels");
    try {
      FileUtils.deleteDirectory(classes.toFile());
      FileUtils.deleteDirectory(images.toFile());
      for (Path source : sources()) {
        compile(source, classes, images);
      }
    } catch (IOException failure) {
      throw new MojoExecutionException("cannot build the kernels: " + failure, failure);
    }
    project.addCompileSourceRoot(classes.toString());
    Resource resource = new Resource();
    resource.setDirectory(images.toString());
    project.addResource(resource);
  }

  private List<Path> sources() throws IOException {
    if (!sourceDirectory.isDirectory()) {
      getLog().warn("There are no kernels to compile, as there is no folder " + sourceDirectory);
      return List.of();
    }
    try (Stream<Path> files = Files.walk(sourceDirectory.toPath(), FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(file -> file.getFileName().toString().matches("[^.].*\\.(c|cc|cpp)"))
          .sorted()
          .toList();
    }
  }

  private void compile(Path source, Path classes, Path images)
      throws IOException, MojoFailureException {
    Path relative = sourceDirectory.toPath().relativize(source);
    KernelsClass type = new KernelsClass(relative);
    Path java = classes.resolve(relative).resolveSibling(type.name + ".java");
    Path image = images.resolve(relative).resolveSibling(type.imageName());
    if (Files.exists(java)) {
      throw new MojoFailureException(
          relative + " and another source would both give the class " + type.name);
    }
    Files.createDirectories(java.getParent());
    Files.createDirectories(image.getParent());
    List<String> all = List.of(chips.strip().split("[,\\s]+"));
    getLog().info("Compiling " + relative + " for " + String.join(", ", all));
    run(source, "--offload-arch=" + String.join(",", all), "-o", image.toString());

    // A GPU's calling convention may rename the parameters.
    String chip = all.contains("host") ? "host" : all.get(0);
    run(
        source,
        "--offload-arch=" + chip,
        "-w",
        "-S",
        "-emit-llvm",
        "-fno-discard-value-names",
        "-o",
        java.toString());
    List<Signature> kernels = Signature.allIn(Files.readString(java, StandardCharsets.UTF_8));
    if (kernels.isEmpty()) {
      throw new MojoFailureException(
          relative
              + " has no GANTRY_KERNEL. Each source is an image of its own, so put shared code into a header");
    }
    Files.writeString(java, type.source(kernels), StandardCharsets.UTF_8);
  }

  private void run(Path source, String... arguments) throws IOException, MojoFailureException {
    List<String> words =
        new ArrayList<>(
            List.of(command, source.toString().endsWith(".c") ? "cc" : "c++", "--kernel"));
    flags.stream().filter(Objects::nonNull).forEach(words::add);
    words.add(source.toString());
    words.addAll(List.of(arguments));
    Process process;
    try {
      process =
          new ProcessBuilder(words)
              .directory(project.getBasedir())
              .redirectErrorStream(true)
              .start();
    } catch (IOException absent) {
      throw new MojoFailureException(
          "cannot run '"
              + command
              + "'; put Gantry's bin folder on the PATH, or name the command with -Dgantry.command",
          absent);
    }
    process.getOutputStream().close();
    String said =
        new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new MojoFailureException(source + " does not compile:\n" + said);
    }
    said.lines().forEach(getLog()::warn);
  }
}
