package dev.gantry.mpi;

/** The types of gantry/mpi.h, in its order, with what each ABI of MPI calls them. */
public enum Datatype {
  BYTE(1, 0x4c00010d, "ompi_mpi_byte", 0x247),
  CHAR(1, 0x4c000101, "ompi_mpi_char", 0x243),
  INT(4, 0x4c000405, "ompi_mpi_int", 0x209),
  UNSIGNED(4, 0x4c000406, "ompi_mpi_unsigned", 0x20d),
  LONG(8, 0x4c000807, "ompi_mpi_long", 0x20a),
  UNSIGNED_LONG(8, 0x4c000808, "ompi_mpi_unsigned_long", 0x20e),
  FLOAT(4, 0x4c00040a, "ompi_mpi_float", 0x210),
  DOUBLE(8, 0x4c00080b, "ompi_mpi_double", 0x214);

  public final int sizeBytes;
  final int mpichHandle;
  final String openMpiSymbol;
  final int standardHandle;

  Datatype(int sizeBytes, int mpichHandle, String openMpiSymbol, int standardHandle) {
    this.sizeBytes = sizeBytes;
    this.mpichHandle = mpichHandle;
    this.openMpiSymbol = openMpiSymbol;
    this.standardHandle = standardHandle;
  }
}
