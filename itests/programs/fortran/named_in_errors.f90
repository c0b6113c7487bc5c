! A mapping error names the Fortran variable.
! RUN: => 1 gantry: error: .*named_in_errors.f90:\d+:\d+: device 0: 'samples.*' .*'present' modifier.*
program named_in_errors
  integer :: samples(10)
  !$omp target enter data map(present, to: samples)
  !$omp target
  samples(1) = 1
  !$omp end target
end program
