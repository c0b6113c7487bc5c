! A mapping error names the Fortran variable.
! HOST-RUN: => 1 gantry: error: \w+:\d+:\d+: device 0: 'samples.*' .*'present' modifier.*
! RUN: => 1 gantry: error: .*device 0: 'samples.*' .*'present' modifier.*
program named_in_errors
  integer :: samples(10)
  !$omp target enter data map(present, to: samples)
  !$omp target
  samples(1) = 1
  !$omp end target
end program
