package dev.gantry.tool.check;

import dev.gantry.driver.kit.internal.ProcessFolder;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.SourcePosition;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the line of an address in the code, by LLVM's symbolizer. */
final class CodeLines {
  private static final String SYMBOLIZER = "llvm-symbolizer-22";
  private static final Pattern PLACE = Pattern.compile("(.+):(\\d{1,9}):(\\d{1,9})");

  private final WorkerDriver driver;
  private final Map<List<String>, SourcePosition> known = new ConcurrentHashMap<>();

  CodeLines(WorkerDriver driver) {
    this.driver = driver;
  }

  /**
   * Returns the innermost line of the program's own, outside the system's headers and libraries.
   */
  SourcePosition of(Question question, SourcePosition otherwise) {
    return question.frames().stream()
        .map(code -> question.worker() < 0 ? onHost(code) : inWorker(question.worker(), code))
        .filter(SourcePosition::isKnown)
        .findFirst()
        .orElse(otherwise);
  }

  SourcePosition onHost(long code) {
    try (Arena arena = Arena.ofConfined()) {
      long place = arena.allocateFrom(ValueLayout.JAVA_LONG, code, 0).address();
      if (!Library.isTrue(Library.LOCATE.call(place))) {
        return SourcePosition.UNKNOWN;
      }
      String path = NativeMemory.getString(NativeMemory.getLong(place + Long.BYTES));
      return isOfSystem(path)
          ? SourcePosition.UNKNOWN
          : find(
              path.isEmpty() ? ProcessFolder.path() + "/exe" : path, NativeMemory.getLong(place));
    }
  }

  private SourcePosition inWorker(int worker, long code) {
    return driver.device(worker).programs.stream()
        .filter(program -> Library.isOnDevice(code) && program.base <= code)
        .max(Comparator.comparingLong(program -> program.base))
        .map(program -> find(program.path, code - program.base))
        .orElse(SourcePosition.UNKNOWN);
  }

  private SourcePosition find(String path, long offset) {
    return known.computeIfAbsent(
        List.of(
            SYMBOLIZER,
            "--relativenames",
            "--no-debuginfod",
            "--obj=" + path,
            "0x" + Long.toHexString(offset)),
        CodeLines::run);
  }

  /** It prints a function and a place for the code, and then for each call that was inlined. */
  private static SourcePosition run(List<String> command) {
    List<String> lines;
    try (BufferedReader output =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start()
            .inputReader(StandardCharsets.UTF_8)) {
      lines = output.lines().toList();
    } catch (IOException notInstalled) {
      return SourcePosition.UNKNOWN; // The report then has the construct's line.
    }
    for (int at = 1; at < lines.size(); at += 2) {
      Matcher place = PLACE.matcher(lines.get(at));
      if (place.matches() && !place.group(2).equals("0") && !isOfSystem(place.group(1))) {
        return new SourcePosition(
            place.group(1),
            lines.get(at - 1),
            Integer.parseInt(place.group(2)),
            Integer.parseInt(place.group(3)));
      }
    }
    return SourcePosition.UNKNOWN;
  }

  private static boolean isOfSystem(String path) {
    return path.matches("(/usr)?/(bin/\\.\\./)?(lib|lib64|include)/.*");
  }
}
