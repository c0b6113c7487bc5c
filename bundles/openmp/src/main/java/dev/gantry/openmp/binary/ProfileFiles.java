package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * Where GPU profiles go: beside the host's, with the target before the name. Raw profiles can
 * follow each other in one file, and llvm-profdata adds them up.
 */
final class ProfileFiles {
  private static final String PATTERN = "LLVM_PROFILE_FILE";

  /** Guarded by the class. */
  private static final Set<Path> STARTED = new HashSet<>();

  private ProfileFiles() {}

  /** As on the host, {@code %p} is the process, and with {@code %m} runs of one image add up. */
  static synchronized void save(byte[] profile, String triple, int signature, Settings settings) {
    String pattern = settings.text(PATTERN).orElse("default_%m.profraw");
    String name = pattern.replaceAll("%\\d?m", Integer.toUnsignedString(signature));
    boolean addsUp = !name.equals(pattern);
    int folderEnd = name.lastIndexOf('/') + 1;
    name =
        (name.substring(0, folderEnd) + triple + "." + name.substring(folderEnd))
            .replace("%p", Long.toString(ProcessHandle.current().pid()));
    try {
      Path file = Path.of(name).toAbsolutePath();
      Files.createDirectories(Objects.requireNonNull(file.getParent()));
      boolean afresh = STARTED.add(file) && !addsUp;
      try (OutputStream out = new FileOutputStream(file.toFile(), !afresh)) {
        out.write(profile);
      }
    } catch (IOException | InvalidPathException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO,
          "cannot write the profile " + name + ": " + failure.getMessage(),
          failure);
    }
  }
}
