package dev.gantry.driver.kit.internal;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Images;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Settings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles an image of LLVM bitcode for a chip with the installed clang, and keeps the result. */
public final class BitcodeCompiler {
  private static final String COMPILER = "GANTRY_JIT_COMPILER";
  private static final int MAX_REASON_CHARS = 600;

  private final String compiler;
  private final String chip;
  private final boolean forAmd;
  private final List<String> flags;

  private BitcodeCompiler(String triple, String chip, Settings settings) {
    this.chip = chip;
    compiler = settings.text(COMPILER).orElse("clang-22");
    forAmd = triple.startsWith("amdgcn");
    flags =
        List.of(
            forAmd ? "--target=amdgcn-amd-amdhsa" : "--target=nvptx64-nvidia-cuda",
            (forAmd ? "-mcpu=" : "-march=") + chip,
            "-O" + settings.number("LIBOMPTARGET_JIT_OPT_LEVEL", 3, 0, 3),
            "-nogpulib",
            "-nostdlib",
            "-w",
            // The link that made the image has optimised it already.
            "-Xclang",
            "-disable-llvm-passes");
  }

  /** Returns any other kind of image as it is. NVIDIA's result is PTX, which needs no toolkit. */
  public static DeviceImage machineCode(DeviceImage image, String chip, Settings settings) {
    if (!Images.isBitcode(image)) {
      return image;
    }
    try {
      byte[] code =
          new BitcodeCompiler(image.triple(), chip, settings)
              .cached(image.bytes().toArray(ValueLayout.JAVA_BYTE), cacheFolder(settings));
      return Images.read(
          Arena.ofAuto().allocate(code.length, Long.BYTES).copyFrom(MemorySegment.ofArray(code)));
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot compile a bitcode image: " + failure, failure);
    }
  }

  /** Returns a folder that only this user can write, or null. */
  private static @Nullable Path cacheFolder(Settings settings) {
    Optional<String> home =
        settings
            .text("XDG_CACHE_HOME")
            .or(() -> settings.text("HOME").map(folder -> folder + "/.cache"));
    try {
      Path folder =
          Files.createDirectories(
              Path.of(home.orElse(""), "gantry/jit"),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      return Files.isWritable(folder)
              && PosixFilePermissions.toString(Files.getPosixFilePermissions(folder))
                  .matches("....-..-.")
          ? folder
          : null;
    } catch (IOException | InvalidPathException unusable) {
      return null;
    }
  }

  private byte[] cached(byte[] bitcode, @Nullable Path folder) throws IOException {
    Path entry = folder == null ? null : folder.resolve(keyOf(bitcode));
    if (entry != null && Files.isRegularFile(entry)) {
      return Files.readAllBytes(entry);
    }
    Path work =
        folder == null
            ? Files.createTempDirectory("gantry-jit")
            : Files.createTempDirectory(folder, "work");
    try {
      Path output = compile(Files.write(work.resolve("image.bc"), bitcode));
      return Files.readAllBytes(
          entry == null ? output : Files.move(output, entry, StandardCopyOption.ATOMIC_MOVE));
    } finally {
      try (Stream<Path> files = Files.list(work)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(work);
    }
  }

  private Path compile(Path bitcode) throws IOException {
    Path output = bitcode.resolveSibling("image");
    if (!forAmd) {
      return run(bitcode, output, "-S");
    }
    // AMD's back end goes by each function's own chip, and the width of a wave is compiled in.
    Path text = run(bitcode, bitcode.resolveSibling("image.ll"), "-S", "-emit-llvm");
    String code = Files.readString(text, StandardCharsets.ISO_8859_1);
    Matcher builtFor = Pattern.compile("\"target-cpu\"=\"(gfx[\\w-]+)\"").matcher(code);
    if (builtFor.find() && builtFor.group(1).startsWith("gfx9") != chip.startsWith("gfx9")) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the bitcode image is for "
              + builtFor.group(1)
              + ", whose waves are not as wide as those of "
              + chip);
    }
    Files.writeString(
        text,
        code.replaceAll("\"target-(cpu|features)\"=\"[^\"]*\"", ""),
        StandardCharsets.ISO_8859_1);
    return run(text, output);
  }

  private Path run(Path input, Path output, String... more) throws IOException {
    List<String> command = new ArrayList<>(List.of(compiler));
    command.addAll(flags);
    command.addAll(List.of(more));
    command.addAll(List.of(input.toString(), "-o", output.toString()));
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectErrorStream(true)
              .start();
    } catch (IOException absent) {
      throw new OffloadException(
          ErrorCode.HOST_TOOL_NOT_FOUND,
          "the image is LLVM bitcode, and "
              + compiler
              + " cannot be run to compile it; install it, or set "
              + COMPILER,
          absent);
    }
    String said;
    try (InputStream log = process.getInputStream()) {
      said = new String(log.readAllBytes(), StandardCharsets.UTF_8).strip().replace("\n", "; ");
    }
    // A program that reaps all children hides the status, so the output counts too.
    if (process.onExit().join().exitValue() != 0 || !Files.exists(output)) {
      throw new OffloadException(
          ErrorCode.COMPILE_FAILURE,
          compiler
              + " cannot compile the bitcode image for "
              + chip
              + ": "
              + said.substring(0, Math.min(said.length(), MAX_REASON_CHARS)));
    }
    return output;
  }

  private String keyOf(byte[] bitcode) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update((compiler + flags).getBytes(StandardCharsets.UTF_8));
      return HexFormat.of().formatHex(digest.digest(bitcode));
    } catch (NoSuchAlgorithmException everyJdkHasIt) {
      throw new IllegalStateException(everyJdkHasIt);
    }
  }
}
