package dev.gantry.itests.cluster;

import dev.gantry.itests.Checkout;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** An MPI, and how its ranks reach each other. itests/cluster has the scripts. */
record Network(String mpi, String transport) {
  static final Path SOURCES = Checkout.FIXTURES.resolve("cluster");
  private static final Path SCRIPTS = Checkout.ROOT.resolve("itests/cluster");
  static final Network MPICH = new Network("mpich", "shm");
  static final Network OPEN_MPI = new Network("openmpi", "shm");
  static final Network MPICH_OVER_TCP = new Network("mpich", "tcp");
  static final List<Network> ALL =
      List.of(MPICH, OPEN_MPI, MPICH_OVER_TCP, new Network("openmpi", "tcp"));
  static final List<Object> RUN = List.of(Checkout.GANTRY, "run");
  static final List<Object> SERVE = List.of(Checkout.GANTRY, "serve");

  /** Returns the command for a job of one first rank and some others. Lists are spliced in. */
  List<Object> job(List<?> first, int others, List<?> other) {
    return Stream.of(
            List.of(SCRIPTS.resolve("job"), mpi, transport, 1), first, List.of(":", others), other)
        .flatMap(Network::words)
        .toList();
  }

  /** Returns the command that takes a program next, and gives it remote devices only. */
  List<Object> serving() {
    return List.of(SCRIPTS.resolve("served"), mpi, transport, Checkout.GANTRY);
  }

  private static Stream<Object> words(Object word) {
    return word instanceof List<?> list ? list.stream().flatMap(Network::words) : Stream.of(word);
  }

  @Override
  public String toString() {
    return mpi + " " + transport;
  }
}
