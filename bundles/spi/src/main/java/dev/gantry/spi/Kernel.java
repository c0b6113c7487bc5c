package dev.gantry.spi;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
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

  /** Returns the most threads that a group of it can have, where that is not the device's limit. */
  default OptionalInt maxThreadsPerGroup() {
    return OptionalInt.empty();
  }

  /** Returns the size of group that keeps the device busiest, or 0 if not even one thread fits. */
  default OptionalInt preferredThreadsPerGroup(int dynamicSharedBytes) {
    return OptionalInt.empty();
  }

  /** Returns how many groups of this size a compute unit runs at once. */
  default OptionalInt groupsPerComputeUnit(int threads, int dynamicSharedBytes) {
    return OptionalInt.empty();
  }
}
