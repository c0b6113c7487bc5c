package dev.gantry.tool.trace;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The MPI job of which this process is a rank.
 *
 * @param id what all of its ranks see alike, and those of no other job
 */
record Job(String id, int rank) {
  /** Open MPI's, Cray's and Slurm's. */
  private static final List<String> ID_VARIABLES =
      List.of(
          "PMIX_NAMESPACE",
          "OMPI_MCA_ess_base_jobid",
          "PALS_APID",
          "SLURM_JOB_ID",
          "SLURM_STEP_ID");

  static Optional<Job> of(OptionalInt rank) {
    if (rank.isEmpty()) {
      return Optional.empty();
    }
    String id =
        Stream.concat(ID_VARIABLES.stream().map(System::getenv), hydraAddress().stream())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return id.isEmpty() ? Optional.empty() : Optional.of(new Job(id, rank.getAsInt()));
  }

  /** MPICH's mpiexec tells only its helper on each node where it listens. */
  private static Optional<String> hydraAddress() {
    return Stream.iterate(
            ProcessHandle.current().parent(), Optional::isPresent, each -> each.get().parent())
        .map(each -> List.of(each.get().info().arguments().orElse(new String[0])))
        .map(
            words ->
                words.stream()
                    .dropWhile(word -> !word.matches("--(control-port|upstream-port)"))
                    .skip(1)
                    .findFirst())
        .flatMap(Optional::stream)
        .findFirst();
  }
}
