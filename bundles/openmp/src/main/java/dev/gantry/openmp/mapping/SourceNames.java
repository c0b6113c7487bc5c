package dev.gantry.openmp.mapping;

import dev.gantry.spi.tool.SourcePosition;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Remembers what {@link SourceText} has read, since tools ask at every construct. */
public final class SourceNames {
  private final Map<Long, String> variables = new ConcurrentHashMap<>();
  private final Map<Long, SourcePosition> positions = new ConcurrentHashMap<>();
  private final Map<String, SourcePosition> kernels = new ConcurrentHashMap<>();

  public SourcePosition position(long location) {
    SourcePosition known = positions.get(location);
    return known != null ? known : positions.computeIfAbsent(location, SourceText::place);
  }

  public SourcePosition positionOf(String kernelName) {
    SourcePosition known = kernels.get(kernelName);
    return known != null ? known : kernels.computeIfAbsent(kernelName, SourceText::placeOfKernel);
  }

  /** Call it when a library goes, as another may get its addresses. */
  public void forget() {
    variables.clear();
    positions.clear();
    kernels.clear();
  }

  String variable(long name) {
    String known = variables.get(name);
    return known != null
        ? known
        : variables.computeIfAbsent(name, key -> SourceText.variable(key).orElse(""));
  }
}
