package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.ompt.ToolLibrary;
import dev.gantry.plugins.BundleJar;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;

/**
 * {@code gantry plugin pack}. The script passes the jar or "", the name or "", the version, the
 * tool's library and those that it needs.
 */
public final class PackCommand {
  private static final String FOLDER = "native/";

  /** Every entry has this time, so that the same libraries give the same jar. */
  private static final LocalDateTime TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private record Input(Path file, ToolLibrary library) {}

  private PackCommand() {}

  public static void main(String[] arguments) {
    List<String> files = List.of(arguments).subList(3, arguments.length);
    Subcommands.run(() -> pack(arguments[0], arguments[1], arguments[2], files));
  }

  private static String pack(String jarText, String givenName, String version, List<String> files) {
    List<Input> inputs = files.stream().map(file -> read(Path.of(file))).toList();
    Input tool = inputs.getFirst();
    tool.library.startToolOffset();
    String fileName = tool.file.getFileName().toString();
    String name =
        givenName.isEmpty() ? fileName.replaceAll("^lib|\\.so(\\.\\d+)*$", "") : givenName;
    if (!BundleJar.isName(name)) {
      throw invalid(
          "'"
              + name
              + "' cannot name a bundle; give --name words of letters, digits, '_' and '-',"
              + " with dots between them");
    }

    Map<String, Input> entries = new LinkedHashMap<>();
    String toolEntry = FOLDER + fileName.replaceAll("[^\\w.+-]", "_");
    entries.put(toolEntry, tool);
    Set<String> ofSystem = addNeeded(entries, inputs);

    Path jar = Path.of(jarText.isEmpty() ? name + ".jar" : jarText);
    Version parsed = versionOf(version);
    try {
      requireReplaceable(jar, inputs);
      replace(jar, jarOf(manifest(name, parsed, toolEntry), entries));
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot write " + jar + ": " + failure.getMessage(), failure);
    }
    return "packed "
        + name
        + " "
        + parsed
        + " into "
        + jar
        + (ofSystem.isEmpty() ? "" : "; it needs the system's " + String.join(", ", ofSystem))
        + "\n";
  }

  private static Input read(Path file) {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new OffloadException(ErrorCode.HOST_IO, file + " is not a file that can be read");
    }
    try {
      return new Input(file, new ToolLibrary(file.toString(), Files.readAllBytes(file)));
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot read " + file + ": " + failure.getMessage(), failure);
    }
  }

  /** Adds the private libraries under their sonames, and returns the other needed ones. */
  private static Set<String> addNeeded(Map<String, Input> entries, List<Input> inputs) {
    Map<String, Input> unused = new LinkedHashMap<>();
    for (Input input : inputs.subList(1, inputs.size())) {
      String soname = input.library.soname().orElse("");
      if (soname.isEmpty() || soname.contains("/")) {
        throw invalid(
            input.file
                + " has no plain soname; link it with -Wl,-soname,"
                + input.file.getFileName());
      }
      if (entries.containsKey(FOLDER + soname) || unused.put(soname, input) != null) {
        throw invalid("two of the libraries are called " + soname);
      }
    }
    Set<String> ofSystem = new TreeSet<>();
    List<Input> reached = new ArrayList<>(entries.values());
    for (int index = 0; index < reached.size(); index++) {
      for (String needed : reached.get(index).library.needed()) {
        Input found = unused.remove(needed);
        if (found != null) {
          entries.put(FOLDER + needed, found);
          reached.add(found);
        } else if (!entries.containsKey(FOLDER + needed)) {
          ofSystem.add(needed);
        }
      }
    }
    if (!unused.isEmpty()) {
      throw invalid(
          inputs.getFirst().file + " is not linked with " + String.join(" or ", unused.keySet()));
    }
    return ofSystem;
  }

  private static Version versionOf(String text) {
    try {
      return new Version(text.strip());
    } catch (IllegalArgumentException malformed) {
      throw invalid("'" + text + "' is not a version such as 1.2.0 or 1.2.0.beta");
    }
  }

  private static Manifest manifest(String name, Version version, String toolEntry) {
    Manifest manifest = new Manifest();
    Attributes headers = manifest.getMainAttributes();
    headers.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    headers.putValue(Constants.BUNDLE_MANIFESTVERSION, "2");
    headers.putValue(Constants.BUNDLE_SYMBOLICNAME, name);
    headers.putValue(Constants.BUNDLE_VERSION, version.toString());
    headers.putValue(ToolLibrary.HEADER, toolEntry);
    return manifest;
  }

  private static byte[] jarOf(Manifest manifest, Map<String, Input> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(entry(JarFile.MANIFEST_NAME));
      manifest.write(zip);
      for (Map.Entry<String, Input> input : entries.entrySet()) {
        zip.putNextEntry(entry(input.getKey()));
        zip.write(input.getValue().library.content().toArray(ValueLayout.JAVA_BYTE));
      }
    }
    return bytes.toByteArray();
  }

  private static ZipEntry entry(String name) {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(TIME);
    return entry;
  }

  private static void requireReplaceable(Path jar, List<Input> inputs) throws IOException {
    if (!Files.exists(jar)) {
      Path folder = jar.toAbsolutePath().getParent();
      if (folder == null || !Files.isDirectory(folder)) {
        throw new IOException("its folder does not exist");
      }
      return;
    }
    if (!Files.isRegularFile(jar)) {
      throw new IOException("it is not a file");
    }
    for (Input input : inputs) {
      if (Files.isSameFile(jar, input.file)) {
        throw new IOException("it is one of the libraries");
      }
    }
  }

  /** A watched folder never shows half a jar, and a failure leaves the old one. */
  private static void replace(Path jar, byte[] content) throws IOException {
    Path target = Files.exists(jar) ? jar.toRealPath() : jar;
    Path draft = target.resolveSibling(".gantry-pack-" + ProcessHandle.current().pid());
    if (!Files.isWritable(target.toAbsolutePath().resolveSibling("."))) {
      throw new IOException("its folder is not writable");
    }
    try {
      Files.write(draft, content, StandardOpenOption.CREATE_NEW);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static OffloadException invalid(String message) {
    return new OffloadException(ErrorCode.INVALID_ARGUMENT, message);
  }
}
