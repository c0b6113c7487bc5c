package dev.gantry.openmp.mapping;

/** Says whether the program requires unified shared memory, under which only {@code close} maps. */
@FunctionalInterface
public interface SharedMemory {
  boolean isRequired();
}
