! Two ranks add what their regions have computed, through the module mpi.
program ranks
  use mpi
  implicit none
  integer :: failed, rank, provided, status(MPI_STATUS_SIZE), other
  real(8) :: values(3)

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, failed)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, failed)
  !$omp target map(from: values)
  values = rank + 1
  !$omp end target
  call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, failed)
  call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 7, other, 1, MPI_INTEGER, MPI_ANY_SOURCE, 7, &
                    MPI_COMM_WORLD, status, failed)
  if (any(values /= 3) .or. other /= 1 - rank .or. status(MPI_SOURCE) /= other) error stop 'wrong'
  if (rank == 0 .and. MPI_Wtick() > 0 .and. MPI_Wtick() < 1) print '(A)', 'PASS'
  call MPI_Finalize(failed)
end program
