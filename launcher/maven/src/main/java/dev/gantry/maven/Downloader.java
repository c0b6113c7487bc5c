package dev.gantry.maven;

import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import org.eclipse.aether.resolution.DependencyResult;

/**
 * Fetches artifacts with what they need at run time, as Maven would with the settings of a given
 * .m2 folder. Returns each file, and whether it was named. Its type is the JDK's, since the command
 * gives it a class loader of its own.
 */
public final class Downloader implements BiFunction<List<String>, Path, Map<Path, Boolean>> {
  /** The installation has these, and no repository need have them. */
  private static final List<Exclusion> RUNTIME =
      List.of(new Exclusion("dev.gantry", "*", "*", "*"));

  @Override
  public Map<Path, Boolean> apply(List<String> coordinates, Path mavenHome) {
    List<Dependency> named =
        coordinates.stream()
            .map(each -> new Dependency(artifactOf(each), "runtime", false, RUNTIME))
            .toList();
    ContextOverrides settings =
        ContextOverrides.create()
            .withUserSettings(true)
            .withMavenUserHomeOverride(mavenHome)
            .build();
    try (Context maven = Runtimes.INSTANCE.getRuntime().create(settings)) {
      CollectRequest request = new CollectRequest(named, List.of(), maven.remoteRepositories());
      request.setRootArtifact(new DefaultArtifact("dev.gantry:set:0"));
      DependencyRequest all = new DependencyRequest(request, null);
      DependencyResult result =
          maven.repositorySystem().resolveDependencies(maven.repositorySystemSession(), all);
      Map<Path, Boolean> files = new LinkedHashMap<>();
      for (ArtifactResult each : result.getArtifactResults()) {
        DependencyNode node = each.getRequest().getDependencyNode();
        if (!each.getArtifact().getExtension().equals("pom")) {
          files.put(
              each.getArtifact().getFile().toPath(), result.getRoot().getChildren().contains(node));
        }
      }
      return files;
    } catch (DependencyResolutionException failure) {
      throw new IllegalArgumentException(failure.getMessage(), failure);
    }
  }

  /** Takes GROUP:ARTIFACT[:TYPE[:CLASSIFIER]]:VERSION, or Karaf's mvn: form. */
  private static Artifact artifactOf(String coordinates) {
    if (!coordinates.startsWith("mvn:") || !coordinates.contains("/")) {
      return new DefaultArtifact(coordinates);
    }
    String[] parts = (coordinates.substring("mvn:".length()) + "//").split("/", -1);
    return new DefaultArtifact(
        parts[0], parts[1], parts[4], parts[3].isEmpty() ? "jar" : parts[3], parts[2]);
  }
}
