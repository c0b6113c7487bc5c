package dev.gantry.core.events;

import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A kernel's run. */
public final class SubmitSpan extends Span implements Submit {
  private final @Nullable Target target;
  private final String kernelName;
  private final int requestedTeams;
  private final int grantedTeams;
  private Supplier<List<Argument>> arguments = List::of;

  public SubmitSpan(
      Origin origin,
      @Nullable Target target,
      String kernelName,
      int requestedTeams,
      int grantedTeams) {
    super(origin);
    this.target = target;
    this.kernelName = kernelName;
    this.requestedTeams = requestedTeams;
    this.grantedTeams = grantedTeams;
  }

  /** Takes what lists the arguments, which few tools want. */
  public SubmitSpan given(Supplier<List<Argument>> lister) {
    arguments = lister;
    return this;
  }

  @Override
  public List<Argument> arguments() {
    return arguments.get();
  }

  @Override
  public void begin() {
    tell(Tool::submitBegin, this);
  }

  @Override
  public void end() {
    tell(Tool::submitEnd, this);
  }

  @Override
  public Optional<Target> target() {
    return Optional.ofNullable(target);
  }

  @Override
  public String kernelName() {
    return kernelName;
  }

  @Override
  public int requestedTeams() {
    return requestedTeams;
  }

  @Override
  public int grantedTeams() {
    return grantedTeams;
  }
}
