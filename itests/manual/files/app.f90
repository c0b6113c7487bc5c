! The reader's own program in Fortran.
program app
  use omp_lib
  implicit none
  integer :: values(100), index
  logical :: on_host

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  !$omp target teams distribute parallel do map(from: values)
  do index = 1, 100
    values(index) = index
  end do
  if (on_host .or. sum(values) /= 5050) error stop 'the sum is wrong, or was made on the host'
  print '(A)', 'The sum is right on a device'
end program
