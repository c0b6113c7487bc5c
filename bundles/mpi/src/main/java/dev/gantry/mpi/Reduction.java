package dev.gantry.mpi;

/** The operations of gantry/mpi.h, in its order, with what each ABI of MPI calls them. */
public enum Reduction {
  MAX(0x58000001, "ompi_mpi_op_max", 0x23),
  MIN(0x58000002, "ompi_mpi_op_min", 0x22),
  SUM(0x58000003, "ompi_mpi_op_sum", 0x21),
  PROD(0x58000004, "ompi_mpi_op_prod", 0x24),
  LAND(0x58000005, "ompi_mpi_op_land", 0x30),
  BAND(0x58000006, "ompi_mpi_op_band", 0x28),
  LOR(0x58000007, "ompi_mpi_op_lor", 0x31),
  BOR(0x58000008, "ompi_mpi_op_bor", 0x29);

  final int mpichHandle;
  final String openMpiSymbol;
  final int standardHandle;

  Reduction(int mpichHandle, String openMpiSymbol, int standardHandle) {
    this.mpichHandle = mpichHandle;
    this.openMpiSymbol = openMpiSymbol;
    this.standardHandle = standardHandle;
  }
}
