package dev.gantry.spi;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** A function that a device can launch. It goes back only to the device that made it. */
@ConsumerType
public interface Kernel {
  /** Returns its symbol. */
  String name();

  /** Returns the types of its parameters, where the image describes them. */
  default Optional<List<ParameterType>> parameters() {
    return Optional.empty();
  }
}
