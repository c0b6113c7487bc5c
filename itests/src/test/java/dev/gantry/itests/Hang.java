package dev.gantry.itests;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A command has not ended in time. The message says where it was. */
public final class Hang extends AssertionError {
  private static final long serialVersionUID = 1;

  private static final List<String> DEBUGGERS = List.of("cuda-gdb", "rocgdb", "gdb");
  private static final int DEBUGGER_SECONDS = 10;
  private static final int MAX_PROCESSES = 3;

  Hang(String message) {
    super(message);
  }

  /**
   * Returns the backtraces of a process's last descendants, or its own, and then kills them all.
   */
  public static String describeAndKill(ProcessHandle process) {
    List<ProcessHandle> family = Stream.concat(process.descendants(), Stream.of(process)).toList();
    StringBuilder text = new StringBuilder();
    try {
      family.stream()
          .filter(each -> each.children().findAny().isEmpty())
          .limit(MAX_PROCESSES)
          .forEach(each -> text.append(describe(each)));
    } finally {
      family.forEach(ProcessHandle::destroyForcibly);
    }
    return text.toString();
  }

  private static String describe(ProcessHandle process) {
    String heading =
        "process " + process.pid() + ", " + process.info().command().orElse("gone") + ":\n";
    try {
      String backtrace = askDebugger(process);
      return heading + (backtrace.contains("\n#0 ") ? backtrace : backtrace + listThreads(process));
    } catch (IOException | InterruptedException failure) {
      return heading + "cannot be examined: " + failure + "\n";
    }
  }

  private static String askDebugger(ProcessHandle process)
      throws IOException, InterruptedException {
    String debugger = DEBUGGERS.stream().filter(Hang::isOnPath).findFirst().orElse(null);
    if (debugger == null) {
      return "";
    }
    List<String> command =
        new ArrayList<>(List.of(debugger, "-nx", "-batch", "-p", "" + process.pid()));
    command.addAll(
        List.of("-ex", "set print frame-arguments none", "-ex", "thread apply all bt 16"));
    command.addAll(debugger.equals("cuda-gdb") ? List.of("-ex", "info cuda warps") : List.of());
    Path output = Files.createTempFile("gantry-test", ".backtrace");
    try {
      Process running =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      running.waitFor(DEBUGGER_SECONDS, TimeUnit.SECONDS);
      running.destroyForcibly();
      return Files.readString(output);
    } finally {
      Files.delete(output);
    }
  }

  /** Without a debugger, the kernel still tells where each thread has made its system call. */
  private static String listThreads(ProcessHandle process) throws IOException {
    Path folder = Path.of("/proc/" + process.pid());
    List<String> areas = Files.readAllLines(folder.resolve("maps"));
    StringBuilder text = new StringBuilder();
    try (Stream<Path> threads = Files.list(folder.resolve("task"))) {
      for (Path thread : threads.sorted().toList()) {
        List<String> call = List.of(Files.readString(thread.resolve("syscall")).strip().split(" "));
        text.append("thread ")
            .append(Files.readString(thread.resolve("comm")).strip())
            .append(
                call.size() == 1
                    ? " is running"
                    : " is in system call "
                        + call.getFirst()
                        + " at "
                        + placeOf(call.getLast(), areas))
            .append('\n');
      }
    }
    return text.toString();
  }

  private static String placeOf(String addressInHex, List<String> areas) {
    long address = Long.parseUnsignedLong(addressInHex.substring(2), 16);
    for (String area : areas) {
      String[] fields = area.split("[- ]+", 7);
      long begin = Long.parseUnsignedLong(fields[0], 16);
      if (address >= begin && address < Long.parseUnsignedLong(fields[1], 16)) {
        return area.substring(area.lastIndexOf(' ') + 1)
            + ", "
            + (address - begin)
            + " bytes into its code";
      }
    }
    return addressInHex;
  }

  public static boolean isOnPath(String command) {
    return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(":"))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, command)));
  }
}
