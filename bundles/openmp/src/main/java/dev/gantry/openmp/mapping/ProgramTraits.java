package dev.gantry.openmp.mapping;

/** What the program's binaries say about how its constructs are meant. */
public interface ProgramTraits {
  /** Under unified shared memory, kernels may use host storage that is not mapped. */
  boolean requiresSharedMemory();

  /** From version 23 on, clang gives the lower bounds of a strided section in bytes. */
  boolean hasBoundsInBytes();
}
