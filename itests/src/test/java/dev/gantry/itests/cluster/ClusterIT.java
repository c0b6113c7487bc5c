package dev.gantry.itests.cluster;

import static dev.gantry.itests.cluster.Network.MPICH;
import static dev.gantry.itests.cluster.Network.OPEN_MPI;
import static dev.gantry.itests.cluster.Network.RUN;
import static dev.gantry.itests.cluster.Network.SERVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import dev.gantry.itests.Sample;
import dev.gantry.itests.TakesTurns;
import dev.gantry.itests.Target;
import dev.gantry.itests.TestProgram;
import dev.gantry.tck.DriverConformance;
import dev.gantry.tck.KernelConformance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A program beside serving ranks, on the real MPICH and the real Open MPI. */
@Execution(ExecutionMode.CONCURRENT)
@TakesTurns
class ClusterIT {
  private static final List<String> WITHOUT_OWN = List.of("env", "GANTRY_HOST_DEVICES=0");
  private static final List<String> IMPATIENT = List.of("env", "GANTRY_REMOTE_TIMEOUT=8");
  private static final List<Object> A_DAY_AHEAD =
      List.of("unshare", "--time", "--monotonic", 86400, "--fork", SERVE);
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin/java");
  private static Path subject;

  @TempDir Path folder;

  @BeforeAll
  static void compile(@TempDir Path shared) {
    subject = Target.HOST.compile(shared, Network.SOURCES.resolve("subject.c"));
  }

  static List<Network> networks() {
    return Sample.oneIn(3, Network.ALL);
  }

  static List<Network> families() {
    return Sample.of(List.of(MPICH, OPEN_MPI), 0);
  }

  @Test
  void remoteDevicesFollowTheProgramsOwn() {
    assertEquals(
        "host-0 0\nhost-1 0\nhost-0@1 1\nhost-0@2 1\nPASS\n",
        run(OPEN_MPI, List.of("env", "GANTRY_HOST_DEVICES=2", RUN, subject, "list"), 2, SERVE)
            .ended(0, "")
            .out());
  }

  @ParameterizedTest
  @MethodSource("networks")
  void onlyWhatHasToTravelDoes(Network network) {
    Outcome.of(
            folder,
            "mpicc." + network.mpi(),
            "-Wall",
            "-Wextra",
            "-Werror",
            "-shared",
            "-fPIC",
            Network.SOURCES.resolve("counting_mpi.c"),
            "-o",
            "counting.so")
        .succeeded();
    run(
            network,
            List.of(WITHOUT_OWN, "GANTRY_MPI_LIBRARY=./counting.so", RUN, subject, "traffic"),
            2,
            List.of("env", "GANTRY_HOST_DEVICES=2", SERVE))
        .ended(0, "gantry: error: omp_target_alloc: .*rank 1: the host device is out of memory .*")
        .passed();
  }

  /** Over TCP, MPICH reads a file that goes with the main thread. */
  @Test
  void aJobEndsWellAfterTheProgramsMainThread() {
    Path program = folder.resolve("program");
    TestProgram.named("guest/endings.c").buildForHost(program);
    run(Network.MPICH_OVER_TCP, List.of(WITHOUT_OWN, RUN, program, "last_thread"), 2, SERVE)
        .ended(0, "")
        .passed();
  }

  @Test
  void theDriverPassesTheConformanceKit() {
    List<Object> java =
        List.of(
            "env",
            "GANTRY_REMOTE=on",
            JAVA,
            "--enable-native-access=ALL-UNNAMED",
            "-Dgantry.root=" + Checkout.ROOT,
            "-Dgantry.version=" + Checkout.VERSION,
            "-cp",
            System.getProperty("java.class.path"),
            RemoteConformance.class.getName());
    long tests =
        Stream.of(DriverConformance.class, KernelConformance.class, RemoteConformance.class)
            .flatMap(kit -> Stream.of(kit.getDeclaredMethods()))
            .filter(method -> method.isAnnotationPresent(Test.class))
            .count();
    // It lacks six extensions, has one device here, and a fault would end the server.
    int lacking = 9;
    assertEquals(
        (tests - lacking) + " passed, " + lacking + " skipped\n",
        run(MPICH, java, 1, A_DAY_AHEAD).succeeded().out());
  }

  @Test
  void theJavaApiUsesARemoteDevice() {
    String jars = Checkout.INSTALLATION + "/framework/*:" + Checkout.INSTALLATION + "/bundles/*";
    List<Object> java =
        List.of(
            WITHOUT_OWN,
            RUN,
            JAVA,
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            jars,
            Checkout.EXAMPLES.resolve("saxpy/Saxpy.java"),
            Checkout.hostImage(Checkout.EXAMPLES.resolve("saxpy/saxpy.c")));
    assertEquals("[12.0, 24.0, 36.0]\n", run(OPEN_MPI, java, 1, SERVE).succeeded().out());
  }

  @Test
  void aTraceHasOneClockThoughTheServersIsADayAhead() {
    run(
            MPICH,
            List.of(WITHOUT_OWN, Checkout.GANTRY, "trace", "-o", "trace.json", subject, "list"),
            2,
            A_DAY_AHEAD)
        .passed();
    String kernelsInsideRegions =
        """
        [.traceEvents[] | select(.ph == "X")] | map(select(.cat == "construct")) as $regions | map(select(.cat == "kernel")
          | . as $kernel | any($regions[]; .ts <= $kernel.ts and .ts + .dur >= $kernel.ts + $kernel.dur))""";
    assertEquals(
        "[true,true]\n", Outcome.of(folder, "jq", "-c", kernelsInsideRegions, "trace.json").out());
  }

  @ParameterizedTest
  @MethodSource("families")
  void theFarmUsesItsOwnDevicesAndEveryRanks(Network network) {
    Outcome outcome =
        run(network, List.of(RUN, Checkout.EXAMPLES.resolve("farm.c")), 2, SERVE).ended(0, "");
    assertTrue(outcome.out().matches(".* 240 on 6 devices .*, 0 wrong\n"), outcome::toString);
  }

  @ParameterizedTest
  @MethodSource("networks")
  void serversEndHoweverTheProgramDoes(Network network) {
    run(network, List.of(RUN, subject, "no_offloading"), 1, SERVE).ended(0, "").passed();
    run(
            network,
            List.of("env", "OMP_TARGET_OFFLOAD=disabled", RUN, subject, "no_offloading"),
            1,
            SERVE)
        .ended(0, "")
        .passed();
    run(network, List.of(RUN, subject, "busy"), 1, SERVE).ended(0, "").passed();
    failsWith("there is no program absent", run(network, List.of(RUN, "absent"), 1, SERVE));
    for (int how : List.of(-9, 0)) {
      String said =
          run(network, List.of(RUN, subject, "end", how), 1, List.of(IMPATIENT, SERVE)).err();
      Matcher server = Pattern.compile("server (\\d+)").matcher(said);
      assertTrue(server.find(), said);
      // Its parent has gone too, so nobody may reap it.
      Outcome.of(
              folder,
              "timeout",
              20,
              "sh",
              "-c",
              "while grep -qs '^State:.[^Z]' /proc/$0/status; do sleep 0.1; done",
              server.group(1))
          .succeeded();
    }
  }

  @ParameterizedTest
  @MethodSource("families")
  void aLostRankIsNamed(Network network) {
    Map.of(
            "kill",
            "rank 2 is lost: its server was ended by SIGKILL",
            "kill_supervisor",
            "rank 2 is lost: its server was ended by SIGKILL",
            "stop",
            "rank 2 is lost: it has not answered for 8 s",
            "stop_program",
            "rank [12]: the program, rank 0, is lost: it has been silent for 8 s",
            "fault",
            "SIGSEGV \\(address 0x8\\) in a kernel; the latest to start is \\w+lose_a_server\\w+\ngantry: error: rank 2 is lost")
        .forEach(
            (scenario, cause) ->
                failsWith(
                    cause,
                    run(
                        network,
                        List.of(IMPATIENT, RUN, subject, scenario),
                        2,
                        List.of(IMPATIENT, SERVE))));
  }

  @Test
  void anotherVersionIsNamed() throws IOException {
    Path jar = Files.copy(Checkout.bundle("gantry-driver-remote"), folder.resolve("later.jar"));
    Files.writeString(folder.resolve("manifest"), "Bundle-Version: 99.0.0\n");
    Outcome.of(folder, JAVA.resolveSibling("jar"), "-ufm", jar, "manifest").succeeded();
    failsWith(
        "rank 1 runs Gantry 99.0.0 .*, and this rank " + Checkout.VERSION,
        run(MPICH, List.of(RUN, subject, "list"), 1, List.of(SERVE, "--bundle", jar)));
  }

  @Test
  void aProgramThatUsesMpiIsToldWhyItCannotBeServed() {
    Path halo =
        Target.HOST.compile(folder, Checkout.EXAMPLES.resolve("halo.c"), "MPICC=mpicc.mpich");
    failsWith(
        "A program that uses MPI itself cannot use serving ranks",
        run(MPICH, List.of(RUN, halo), 1, SERVE));
  }

  @Test
  void aJobOfTheWrongShapeIsExplained() {
    Outcome.of(folder, SERVE).ended(2, "gantry: error: serve has to be started by mpiexec.*");
    failsWith("serving ranks need one program, and this job has none", run(MPICH, SERVE, 1, SERVE));
    failsWith(
        "rank 1: it has no device to lend .*GANTRY_HOST_DEVICES is 0",
        run(MPICH, List.of(RUN, subject, "list"), 1, List.of(WITHOUT_OWN, SERVE)));
    failsWith(
        "rank 1: another rank has not started MPI within 1 s",
        run(MPICH, List.of("true"), 1, List.of("env", "GANTRY_REMOTE_TIMEOUT=1", SERVE)));
    List<Object> alone = List.of(RUN, subject, "list");
    assertEquals(
        2, run(MPICH, alone, 1, alone).ended(0, "").out().lines().filter("PASS"::equals).count());
  }

  private Outcome run(Network network, List<?> first, int others, List<?> other) {
    return Outcome.of(folder, network.job(first, others, other));
  }

  private static void failsWith(String cause, Outcome outcome) {
    assertNotEquals(0, outcome.status(), outcome::toString);
    assertTrue(
        Pattern.compile("gantry: error: .*" + cause).matcher(outcome.err()).find(),
        outcome::toString);
  }
}
