package dev.gantry.spi.tool;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** One run of a kernel. */
@ProviderType
public interface Submit extends Scope {
  /** Returns the region, or nothing for a launch in a kernel language or by another API. */
  Optional<Target> target();

  /** Returns the kernel's symbol. */
  String kernelName();

  /** Returns the teams that the program asked for, or 0 if it left that to the runtime. */
  int requestedTeams();

  /** Returns the teams that were launched, or 0 on a processor, where libomp decides. */
  int grantedTeams();
}
