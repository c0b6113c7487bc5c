package dev.gantry.itests.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs Jazzer on each parser: a fixed number of seeded inputs, or with the system property {@code
 * fuzz.seconds} random ones for that long. Any failure but an {@code OffloadException} is a
 * finding.
 */
@Execution(ExecutionMode.CONCURRENT)
class FuzzIT {
  private static final Path TARGET = Checkout.ROOT.resolve("itests/target");
  private static final int SECONDS = Integer.getInteger("fuzz.seconds", 0);

  @ParameterizedTest
  @CsvSource({
    "itests.fuzz.ImageFuzzer, 10000",
    "itests.fuzz.EntriesFuzzer, 20000",
    "itests.fuzz.SettingsFuzzer, 5000",
    "itests.fuzz.MailboxFuzzer, 1500",
    "lending.server.MessageFuzzer, 10000",
    "lending.client.WorkerFuzzer, 1000"
  })
  void nothingButAClearRefusalComesOut(String fuzzer, int runs) throws IOException {
    Path folder = TARGET.resolve("fuzz/" + fuzzer.substring(fuzzer.lastIndexOf('.') + 1));
    Outcome.of(TARGET, "rm", "-rf", folder.resolve("corpus")).succeeded();
    Path corpus = Files.createDirectories(folder.resolve("corpus"));
    if (fuzzer.endsWith("ImageFuzzer")) {
      addImages(corpus);
    } else if (fuzzer.endsWith("MessageFuzzer")) {
      addCommands(corpus);
    } else if (fuzzer.endsWith("WorkerFuzzer")) {
      // Answers that succeed, each with 16 bytes.
      Files.writeString(
          corpus.resolve("answers"), ("\0\0\020" + "\1\0\0\0" + "\0".repeat(12)).repeat(20));
    }
    Outcome outcome =
        Outcome.of(
            folder,
            // A direct child would count this JVM's peak memory as its own.
            List.of("sh", "-c", "\"$@\"; exit", "sh"),
            Path.of(System.getProperty("java.home"), "bin/java"),
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:+EnableDynamicAgentLoading",
            "-XX:+UseSerialGC",
            "-Xmx512m",
            "-XX:TieredStopAtLevel=" + (SECONDS == 0 ? 1 : 4),
            "-Dgantry.root=" + Checkout.ROOT,
            "-Dgantry.version=" + Checkout.VERSION,
            "-cp",
            classPath(),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=dev.gantry." + fuzzer,
            "--instrumentation_includes=dev.gantry.**",
            "-timeout=30",
            "-rss_limit_mb=3000",
            SECONDS == 0
                ? List.of("-seed=1", "-runs=" + runs)
                : List.of("-max_total_time=" + SECONDS),
            corpus);
    Files.writeString(folder.resolve("log"), outcome.err());
    assertTrue(
        outcome.status() == 0 && outcome.err().matches("(?s).*DONE +cov: \\d{2,}.*"),
        () -> outcome.err().replaceAll("(?m)^(INFO|#\\d).*\\n", ""));
  }

  /** Jazzer scans every jar that it is given. */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(":"))
        .filter(
            entry ->
                entry.matches(
                    ".*/(gantry-|test-classes|junit-|opentest4j|(org\\.)?osgi|org.apache.felix.framework)[^/]*"))
        .collect(Collectors.joining(":", TARGET.resolve("jazzer/*") + ":", ""));
  }

  /** Each command, with arguments that are all 0, all 1 and all -1. */
  private static void addCommands(Path corpus) throws IOException {
    for (int command = 0; command < 40; command++) {
      for (long argument = -1; argument <= 1; argument++) {
        ByteBuffer bytes = ByteBuffer.allocate(44).order(ByteOrder.LITTLE_ENDIAN).putInt(command);
        while (bytes.hasRemaining()) {
          bytes.putLong(argument);
        }
        Files.write(corpus.resolve(command + "_" + argument), bytes.array());
      }
    }
  }

  private static void addImages(Path corpus) throws IOException {
    Path host = Files.copy(Checkout.hostImage(Checkout.KERNELS), corpus.resolve("host"));
    Outcome.of(
            corpus,
            "llvm-offload-binary-22",
            "-o",
            "container",
            "--image=file=" + host + ",triple=x86_64-pc-linux-gnu,arch=generic,kind=openmp")
        .succeeded();
    Outcome.of(
            corpus,
            List.of(Checkout.GANTRY, "cc", "--kernel", "--offload-arch=spirv64"),
            List.of(Checkout.FIXTURES.resolve("opencl/kernels.c"), "-o", "spirv"))
        .succeeded();
    Files.writeString(
        corpus.resolve("ptx"),
        ".version 8.0\n.target sm_90\n.global .align 4 .u32 total;\n.visible .entry run() {}\n");
  }
}
