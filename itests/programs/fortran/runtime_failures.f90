! Where flang's runtime would end the program, a GPU's kernel ends and the host names the cause.
! GPU-ONLY
! RUN:
! RUN: sizes => 1 gantry: error: .*the arguments of MATMUL do not fit together.*
! RUN: twice => 1 gantry: error: .*allocated.*
program runtime_failures
  implicit none
  character(8) :: scenario
  real :: left(2, 3), right(4, 2), product(2, 2)
  integer :: rows, rounds

  call get_command_argument(1, scenario)
  rows = merge(4, 3, scenario == 'sizes')
  rounds = merge(2, 1, scenario == 'twice')
  left = 1
  right = 2
  !$omp target map(to: left, right) map(from: product)
  call multiply(left, right(:rows, :), rounds, product)
  !$omp end target
  if (all(product == 6)) print '(A)', 'PASS'
contains
  subroutine multiply(left, right, rounds, product)
    !$omp declare target
    real, intent(in) :: left(:, :), right(:, :)
    integer, intent(in) :: rounds
    real, intent(out) :: product(2, 2)
    real, allocatable :: work(:, :)
    integer :: round
    do round = 1, rounds
      allocate(work(2, 2))
    end do
    work(:, :) = matmul(left, right)
    product = work
  end subroutine
end program
