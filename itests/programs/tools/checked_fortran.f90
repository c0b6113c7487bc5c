! The checker names Fortran's variables too.
! RUN: GANTRY_CHECK=on => 1 .*check: bug: main:14: stale data: 'weights' was changed on the host.*\n(.*waste: .*\n)*.*1 bug and .*
program checked_fortran
  implicit none
  real(8), allocatable :: weights(:)
  real(8) :: total
  allocate (weights(100))
  weights = 1
  !$omp target data map(to: weights)
  !$omp target map(to: weights) map(from: total)
  total = weights(1)
  !$omp end target
  weights(1) = total + 1
  !$omp target map(to: weights) map(from: total)
  total = weights(1)
  !$omp end target
  !$omp end target data
end program
