package dev.gantry.itests.ending;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Sample;
import dev.gantry.itests.ending.Way.Device;
import dev.gantry.itests.ending.Way.End;
import dev.gantry.itests.ending.Way.Loading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One sequence ends a process, in every {@link Way}. itests/src/test/fixtures/ending has the
 * programs.
 */
@Execution(ExecutionMode.CONCURRENT)
class EndingIT {
  private static final int STRIDE = 47;
  private static final String KERNELS = "[.traceEvents[] | select(.cat == \"kernel\")] | length";
  private static final String DEVICE_ENDS = "device's destructor";

  private static Builds builds;

  @TempDir Path folder;

  @BeforeAll
  static void prepare(@TempDir Path shared) {
    builds = new Builds(shared);
  }

  /** Returns a sample, and whatever it takes to have every value of every dimension. */
  static List<Way> ways() {
    List<Way> ways = new ArrayList<>(Sample.oneIn(STRIDE, Way.all()));
    List<Way> candidates = new ArrayList<>(Way.all());
    Collections.shuffle(candidates, new Random(Sample.SEED));
    Set<String> covered = valuesIn(ways);
    for (Way candidate : candidates) {
      if (covered.addAll(valuesIn(List.of(candidate)))) {
        ways.add(candidate);
      }
    }
    return ways;
  }

  @Test
  void theSampleHasEveryValueOfEveryDimension() {
    assertEquals(valuesIn(Way.all()), valuesIn(ways()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("ways")
  void theDevicesAndToolsOutliveTheProgramsCode(Way way) {
    List<String> settings = new ArrayList<>(List.of("OMP_TARGET_OFFLOAD=mandatory"));
    if (way.withTools()) {
      settings.addAll(
          List.of(
              "LIBOMPTARGET_PROFILE=t.json",
              "GANTRY_CHECK=on",
              "OMP_TOOL_LIBRARIES=" + builds.nativeTool()));
    }
    if (way.loading() == Loading.PRELOADED) {
      settings.add("LD_PRELOAD=" + Checkout.INSTALLATION.resolve("lib/libomptarget.so.22.1"));
    }
    Outcome outcome =
        Outcome.of(
            folder,
            List.of("timeout", "-s", "KILL", 100),
            way.device().launcher(),
            "env",
            settings,
            builds.command(way));
    String context = way + ": " + outcome;
    assertEquals(way.end().status, outcome.status(), context);
    int steps = checkOutput(way, outcome, context);
    checkErrors(way, outcome, context);
    if (way.withTools() && way.endsTools()) {
      int otherKernels = way.end() == End.STOP_IN_KERNEL ? 2 : 1;
      int traced = Integer.parseInt(Outcome.of(folder, "jq", KERNELS, "t.json").out().strip());
      assertTrue(traced > steps && traced <= steps + otherKernels, traced + " kernels, " + context);
      assertTrue(outcome.err().contains(" check: 0 bugs"), context);
    }
    if (way.withTools() && way.runsHandlers()) {
      assertTrue(outcome.out().matches("(?s).*\nfinalize 0\n.*the tool ends\n.*"), context);
    }
  }

  @Test
  void toolsEndThoughALibrarysConstructorExitsBeforeTheProgramBegins() {
    Path source = Builds.SOURCES.resolve("failing_constructor.c");
    Path library = Checkout.openMpLibrary(folder, source);
    Outcome.of(folder, "clang-22", Builds.MAIN, "-Wl,--no-as-needed", library, "-o", "a")
        .succeeded();
    Outcome.of(folder, Checkout.GANTRY, "check", "./a").ended(7, "gantry: check: 0 bugs.*");
  }

  /** Every step has to find the counter that the one before left on the device. */
  private static int checkOutput(Way way, Outcome outcome, String context) {
    List<String> lines =
        outcome
            .out()
            .lines()
            .filter(line -> !line.matches("(initialize|finalize|load|target|the tool| ) .*"))
            .toList();
    boolean destructs = way.runsDeviceDestructor();
    assertEquals("kernel", lines.getFirst(), context);
    assertEquals(destructs, lines.getLast().equals(DEVICE_ENDS), context);
    List<String> steps = lines.subList(1, lines.size() - (destructs ? 1 : 0));
    Set<String> names = new TreeSet<>();
    for (int index = 0; index < steps.size(); index++) {
      assertTrue(steps.get(index).endsWith(" " + (index + 1)), context);
      assertTrue(names.add(steps.get(index).replaceFirst(" \\d+$", "")), context);
    }
    assertEquals(way.steps(), names, context);
    return steps.size();
  }

  /** A server whose program has not taken leave may say so. */
  private static void checkErrors(Way way, Outcome outcome, String context) {
    if (way.device() == Device.REMOTE && !way.endsTools()) {
      return;
    }
    List<String> errors =
        outcome
            .err()
            .lines()
            .filter(line -> !line.matches("gantry: (rank 0: )?(trace|check):.*"))
            .toList();
    assertEquals(way.end() == End.ERROR ? 1 : 0, errors.size(), context);
    errors.forEach(line -> assertTrue(line.contains("there is no device 99"), context));
  }

  private static Set<String> valuesIn(List<Way> ways) {
    Set<String> values = new TreeSet<>();
    for (Way way : ways) {
      values.addAll(List.of(way.language() + " " + way.loading(), way.end().name()));
      values.addAll(List.of(way.device() + " " + way.withTools()));
    }
    return values;
  }
}
