package dev.gantry.itests.kit;

import dev.gantry.itests.Hang;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Runs the GPU kit's phases, each in a process of its own, and writes the report to stdout. It
 * loads no vendor's library itself, so it lives to print the summary.
 */
public final class KitRunner {
  /** The status of a probe that has found nothing. */
  static final int NO_GPU = 3;

  private static final int MAX_FAILURES_IN_SUMMARY = 20;

  /** What is kept back from the deadline, to examine the phase that it cuts short. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(15);

  /** A benchmark's program takes longer than any other. */
  private static final int BENCHMARK_FACTOR = 4;

  private final Instant deadline =
      Instant.now().plusSeconds(Integer.getInteger("deadline.seconds", 480)).minus(LAST_WORDS);
  private final List<String> summary = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private int notRun;

  /** Takes the names of phases, or none for all. */
  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> known = Stream.of(Phase.values()).map(Phase::toString).toList();
    List<String> wanted = args.length == 0 ? known : List.of(args);
    for (String name : wanted) {
      if (!known.contains(name)) {
        System.err.println(
            "there is no phase '" + name + "'; the phases are " + String.join(", ", known));
        System.exit(2);
      }
    }
    System.exit(
        new KitRunner()
            .run(wanted.stream().map(name -> Phase.values()[known.indexOf(name)]).toList()));
  }

  private int run(List<Phase> phases) throws IOException, InterruptedException {
    List<Vendor> vendors = findGpus();
    for (Phase phase : phases) {
      for (Vendor vendor : vendors) {
        if (phase.suits(vendor)) {
          runPhase(vendor, phase);
        }
      }
    }
    System.out.println("== summary");
    summary.forEach(System.out::println);
    failures.stream()
        .limit(MAX_FAILURES_IN_SUMMARY)
        .forEach(name -> System.out.println("failed: " + name));
    boolean passed = !vendors.isEmpty() && failures.isEmpty() && notRun == 0;
    System.out.println(
        passed
            ? "ALL PASSED"
            : vendors.isEmpty()
                ? "FAILED: no GPU"
                : failures.size()
                    + " FAILED"
                    + (notRun == 0 ? "" : ", and " + notRun + " phases not run"));
    return passed ? 0 : 1;
  }

  private List<Vendor> findGpus() throws IOException, InterruptedException {
    System.out.println("== devices");
    if (Hang.isOnPath("nvidia-smi")) {
      watch("nvidia-smi", List.of("nvidia-smi"), Node.LIMIT_SECONDS, new CopyOnWriteArrayList<>());
    }
    List<String> listing = List.of(Node.GANTRY.toString(), "devices");
    if (watch("gantry devices", listing, Node.LIMIT_SECONDS, new CopyOnWriteArrayList<>()) > 0) {
      failures.add("gantry devices");
    }
    List<Vendor> found = new ArrayList<>();
    for (Vendor vendor : Vendor.values()) {
      if (Files.exists(Node.KIT.resolve(vendor.toString()))) {
        List<String> lines = new CopyOnWriteArrayList<>();
        int status =
            watch(
                vendor + " probe",
                child(vendor, PhaseRunner.PROBE, Node.LIMIT_SECONDS),
                Node.LIMIT_SECONDS,
                lines);
        summary.addAll(lines.stream().filter(line -> line.startsWith(vendor + " has ")).toList());
        if (status == 0) {
          found.add(vendor);
        } else if (status > 0 && status != NO_GPU) {
          failures.add(vendor + " probe ended with status " + status);
        }
      }
    }
    return found;
  }

  private void runPhase(Vendor vendor, Phase phase) throws IOException, InterruptedException {
    String name = vendor + " " + phase;
    Instant start = Instant.now();
    if (start.isAfter(deadline)) {
      summary.add("%-22s not run: the time is up".formatted(name));
      notRun++;
      return;
    }
    System.out.println("== " + name);
    List<String> lines = new CopyOnWriteArrayList<>();
    int failuresBefore = failures.size();
    int limit = Node.LIMIT_SECONDS * (phase == Phase.BENCHMARK ? BENCHMARK_FACTOR : 1);
    // The other phases watch their own programs, and fall silent while they examine one that hangs.
    boolean callsTheDriver = phase == Phase.CONFORMANCE || phase == Phase.PTX;
    int silence = callsTheDriver ? limit : 2 * limit + (int) LAST_WORDS.toSeconds();
    int status = watch(name, child(vendor, phase.name(), limit), silence, lines);
    if (status > 0) {
      failures.add(name + " ended with status " + status);
    }
    lines.stream()
        .filter(line -> line.startsWith(Report.FAILED))
        .forEach(line -> failures.add(name + ": " + line.substring(line.indexOf(" s  ") + 4)));
    summary.add(
        "%-22s %3d passed, %d failed, %d skipped, in %d s"
            .formatted(
                name,
                lines.stream().filter(line -> line.startsWith(Report.PASSED)).count(),
                failures.size() - failuresBefore,
                lines.stream().filter(line -> line.startsWith(Report.SKIPPED)).count(),
                Duration.between(start, Instant.now()).toSeconds()));
  }

  /**
   * Passes a command's lines on as they come. Returns its status, or -1 if it had to be stopped.
   */
  private int watch(String name, List<String> command, int silenceSeconds, List<String> lines)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(Node.KIT.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    Thread reader =
        Thread.ofPlatform()
            .daemon()
            .start(
                () ->
                    process
                        .inputReader()
                        .lines()
                        .forEach(
                            line -> {
                              System.out.println(line);
                              lines.add(line);
                            }));
    Instant lastHeard = Instant.now();
    for (int heard = 0; !process.waitFor(200, TimeUnit.MILLISECONDS); ) {
      Instant now = Instant.now();
      if (lines.size() > heard) {
        heard = lines.size();
        lastHeard = now;
      }
      if (now.isAfter(deadline) || now.isAfter(lastHeard.plusSeconds(silenceSeconds))) {
        stop(process, name + (now.isAfter(deadline) ? " was cut short by the deadline" : " hung"));
        reader.join(Duration.ofSeconds(1));
        return -1;
      }
    }
    reader.join(Duration.ofSeconds(1));
    return process.exitValue();
  }

  private void stop(Process process, String why) throws IOException, InterruptedException {
    failures.add(why);
    System.out.println(why);
    if (process.info().command().orElse("").endsWith("/java")
        && process.children().findAny().isEmpty()) {
      // The JVM prints its threads' stacks.
      new ProcessBuilder("bash", "-c", "kill -QUIT " + process.pid()).start().waitFor();
      Thread.sleep(Duration.ofSeconds(1));
    }
    System.out.print(Hang.describeAndKill(process.toHandle()).indent(4));
  }

  private static List<String> child(Vendor vendor, String phase, int limitSeconds) {
    return List.of(
        Node.JAVA.toString(),
        "--enable-native-access=ALL-UNNAMED",
        "-XX:TieredStopAtLevel=1",
        "-Dkit=" + Node.KIT,
        "-Dprograms=" + System.getProperty("programs", ""),
        "-Dlimit.seconds=" + limitSeconds,
        "-cp",
        System.getProperty("java.class.path"),
        PhaseRunner.class.getName(),
        vendor.toString(),
        phase);
  }
}
