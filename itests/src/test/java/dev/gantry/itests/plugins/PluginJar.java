package dev.gantry.itests.plugins;

import static org.junit.jupiter.api.Assertions.assertEquals;

import aQute.bnd.osgi.Builder;
import aQute.bnd.osgi.Jar;
import com.google.gson.Gson;
import dev.gantry.itests.Checkout;
import dev.gantry.spi.Driver;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.osgi.framework.Bundle;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.metatype.annotations.Designate;
import org.slf4j.Logger;

/** A vendor's bundle, made by javac and bnd with bnd's defaults. Its one package has its name. */
public final class PluginJar {
  public static final Path GSON = jarOf(Gson.class);
  public static final Path SLF4J = jarOf(Logger.class);

  private static final String IMPORTS =
      """
      import dev.gantry.spi.log.*;
      import dev.gantry.spi.tool.*;
      import org.osgi.service.component.annotations.*;
      import org.osgi.service.metatype.annotations.*;
      """;

  private final String name;
  private final String version;
  private final List<String> types = new ArrayList<>();
  private final List<Path> libraries = new ArrayList<>();
  private final Map<String, String> instructions = new LinkedHashMap<>();

  public PluginJar(String name, String version) {
    this.name = name;
    this.version = version;
    Stream.of(Driver.class, Bundle.class, Component.class, Designate.class)
        .forEach(type -> libraries.add(jarOf(type)));
  }

  /** A library that exports the class {@code Info}, whose {@code text()} names it. */
  static PluginJar library(String name, String version) {
    return new PluginJar(name, version)
        .type(
            "public class Info { public static String text() { return \"%s %s\"; } }"
                .formatted(name, version))
        .with("Export-Package", name + ";version=" + version);
  }

  /** A tool that logs the value of an expression when it starts, and "bye" when it finishes. */
  static PluginJar tool(String name, String version, String expression) {
    return new PluginJar(name, version)
        .type(
            """
            @Component
            public class Main implements Tool {
              @Reference Log log;
              @Activate void start() throws Exception { log.info("" + (%s)); }
              @Override public void finish(Ending ending) { log.info("bye"); }
            }
            """
                .formatted(expression));
  }

  public static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  public PluginJar type(String source) {
    types.add(source);
    return this;
  }

  public PluginJar against(Path... jars) {
    libraries.addAll(List.of(jars));
    return this;
  }

  /** Adds a header, or another of bnd's instructions. */
  public PluginJar with(String instruction, String value) {
    instructions.put(instruction, value);
    return this;
  }

  /** Returns the file NAME-VERSION.jar. */
  public Path in(Path folder) {
    try (Builder bnd = new Builder()) {
      Path classes = compile();
      bnd.addClasspath(classes.toFile());
      for (Path library : libraries) {
        bnd.addClasspath(library.toFile());
      }
      bnd.setProperty("Bundle-SymbolicName", name);
      bnd.setProperty("Bundle-Version", version);
      bnd.setProperty("Private-Package", name);
      instructions.forEach(bnd::setProperty);
      Path file = Files.createDirectories(folder).resolve(name + "-" + version + ".jar");
      Jar jar = bnd.build();
      assertEquals(List.of(), bnd.getErrors());
      jar.write(file.toFile());
      return file;
    } catch (Exception failure) {
      throw new AssertionError(failure);
    }
  }

  private Path compile() throws IOException {
    Path work = Files.createTempDirectory(Checkout.ROOT.resolve("itests/target"), "plugin");
    Path classes = Files.createDirectory(work.resolve("classes"));
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-d", classes.toString(), "-cp"));
    arguments.add(
        libraries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    for (String type : types) {
      Matcher named = Pattern.compile("public (?:class|interface) (\\w+)").matcher(type);
      Path source = work.resolve(named.results().findFirst().orElseThrow().group(1) + ".java");
      arguments.add(
          Files.writeString(source, "package " + name + ";\n" + IMPORTS + type).toString());
    }
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, said, said, arguments.toArray(String[]::new));
    assertEquals(0, status, said::toString);
    return classes;
  }
}
