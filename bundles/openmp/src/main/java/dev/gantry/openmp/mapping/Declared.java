package dev.gantry.openmp.mapping;

/** What {@code declare target} keeps in a data environment for as long as its image is loaded. */
public enum Declared {
  /** A variable of which the image has a copy. */
  VARIABLE(0),
  /** Under unified shared memory, the image's pointer to a variable of the host's. */
  REFERENCE(Mapping.REFERENCE),
  /** That variable, unless it has the {@code link} clause. */
  VARIABLE_IN_PLACE(Mapping.IN_PLACE),
  /** An {@code indirect} function. */
  FUNCTION(Mapping.FUNCTION);

  final int flags;

  Declared(int flags) {
    this.flags = flags;
  }
}
