package dev.gantry.mpi;

/** The operations of gantry/mpi.h, in its order, with what each family of MPI calls them. */
public enum Reduction {
  MAX(0x58000001, "ompi_mpi_op_max"),
  MIN(0x58000002, "ompi_mpi_op_min"),
  SUM(0x58000003, "ompi_mpi_op_sum"),
  PROD(0x58000004, "ompi_mpi_op_prod"),
  LAND(0x58000005, "ompi_mpi_op_land"),
  BAND(0x58000006, "ompi_mpi_op_band"),
  LOR(0x58000007, "ompi_mpi_op_lor"),
  BOR(0x58000008, "ompi_mpi_op_bor");

  final int mpichHandle;
  final String openMpiSymbol;

  Reduction(int mpichHandle, String openMpiSymbol) {
    this.mpichHandle = mpichHandle;
    this.openMpiSymbol = openMpiSymbol;
  }
}
