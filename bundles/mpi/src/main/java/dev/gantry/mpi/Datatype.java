package dev.gantry.mpi;

/** The types of gantry/mpi.h, in its order, with what each family of MPI calls them. */
public enum Datatype {
  BYTE(1, 0x4c00010d, "ompi_mpi_byte"),
  CHAR(1, 0x4c000101, "ompi_mpi_char"),
  INT(4, 0x4c000405, "ompi_mpi_int"),
  UNSIGNED(4, 0x4c000406, "ompi_mpi_unsigned"),
  LONG(8, 0x4c000807, "ompi_mpi_long"),
  UNSIGNED_LONG(8, 0x4c000808, "ompi_mpi_unsigned_long"),
  FLOAT(4, 0x4c00040a, "ompi_mpi_float"),
  DOUBLE(8, 0x4c00080b, "ompi_mpi_double");

  public final int sizeBytes;
  final int mpichHandle;
  final String openMpiSymbol;

  Datatype(int sizeBytes, int mpichHandle, String openMpiSymbol) {
    this.sizeBytes = sizeBytes;
    this.mpichHandle = mpichHandle;
    this.openMpiSymbol = openMpiSymbol;
  }
}
