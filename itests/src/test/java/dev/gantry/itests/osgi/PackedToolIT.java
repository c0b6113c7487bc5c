package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.NativeTools;
import dev.gantry.itests.tools.Packs;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/** A bundle's C tool in a container, which has no libomptarget. */
public class PackedToolIT extends ApiTestBase {
  @Test
  public void itRunsWhileItsBundleAndTheExtenderAreActive() throws Exception {
    Path folder = folder();
    Path log = folder.resolve("log");
    Packs.buildCounting(folder, "-DLOG=\"" + log + "\"");
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, words(device(0), 0));
    Bundle tool = start(Packs.packCounting(folder, "counting", "one"));
    assertEquals(Optional.empty(), failureOf(tool));
    launch.run();
    tool.update(Files.newInputStream(Packs.packCounting(folder, "counting", "two")));
    device(0).newQueue().launch(launch).launch(launch).finish();
    bundle("dev.gantry.ompt").stop();
    launch.run();
    bundle("dev.gantry.ompt").start();
    launch.run();
    tool.uninstall();
    launch.run();
    assertEquals(
        List.of(
            "one: starts with host -1",
            "one: ends with 1 kernels, 1 records, 0 faults",
            "two: starts with host -1",
            "two: ends with 2 kernels, 2 records, 0 faults",
            "two: starts with host -1",
            "two: ends with 1 kernels, 1 records, 0 faults"),
        Files.readAllLines(log));
  }

  @Test
  public void aFailureNamesTheBundleAndTheCauseAndIsLoggedOnce() throws Exception {
    Path folder = folder();
    Packs.buildCounting(folder);
    byte[] tool = Files.readAllBytes(folder.resolve("libcounting.so"));
    byte[] label = Files.readAllBytes(folder.resolve("liblabel.so"));
    List<String> logged = new ArrayList<>();
    service(context.getBundle(), DeviceRegistry.class)
        .log()
        .redirect((_, line) -> logged.add(line));
    Map<String, Map<String, byte[]>> causes =
        Map.of(
            "the bundle has no file 'c/tool.so'", Map.of("tool.so", tool),
            "c/tool.so is not an ELF shared library", Map.of("c/tool.so", new byte[100]),
            "c/tool.so does not export the C function ompt_start_tool", Map.of("c/tool.so", label),
            "c/tool.so: liblabel.so: cannot open", Map.of("c/tool.so", tool),
            "c/liblabel.so is not an ELF", Map.of("c/tool.so", tool, "c/liblabel.so", new byte[0]));
    for (Map.Entry<String, Map<String, byte[]>> cause : causes.entrySet()) {
      Bundle bad = startCarrying(cause.getValue());
      String failure = failureOf(bad).orElseThrow();
      assertTrue(
          failure.startsWith("the C tool of bad cannot be loaded: " + cause.getKey()), failure);
      assertEquals(List.of("gantry: warning: " + failure), logged);
      logged.clear();
      bad.uninstall();
      assertEquals(Optional.empty(), failureOf(bad));
    }
  }

  private Path folder() throws IOException {
    return Files.createDirectories(context.getDataFile("tool").toPath().toAbsolutePath());
  }

  private Optional<String> failureOf(Bundle bundle) {
    return service(context.getBundle(), NativeTools.class).failureOf(bundle.getBundleId());
  }

  private Bundle startCarrying(Map<String, byte[]> files) throws IOException, BundleException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Bundle-ManifestVersion", "2");
    manifest.getMainAttributes().putValue("Bundle-SymbolicName", "bad");
    manifest.getMainAttributes().putValue("Gantry-Native-Tool", "c/tool.so");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes, manifest)) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        jar.putNextEntry(new JarEntry(file.getKey()));
        jar.write(file.getValue());
      }
    }
    Bundle bundle =
        context.installBundle("test:bad", new ByteArrayInputStream(bytes.toByteArray()));
    bundle.start();
    return bundle;
  }
}
