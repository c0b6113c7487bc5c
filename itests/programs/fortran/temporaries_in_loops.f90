! A combined loop may use a scalar as a temporary without a private clause, as it can on a GPU.
! The source also has the module and the kind of dummy that make flang go another way for NVIDIA.
program temporaries_in_loops
  use, intrinsic :: ieee_arithmetic
  implicit none
  real(8) :: values(20000)
  logical :: ok
  integer :: round, index

  ok = .true.
  do round = 1, 5
    call fill(values)
    ok = ok .and. all(values == [(2d0 * index, index = 1, size(values))])
  end do
  if (ok .and. ieee_is_finite(values(1))) print '(A)', 'PASS'
contains
  subroutine fill(results)
    real(8), intent(inout) :: results(:)
    real(8) :: half
    integer :: at
    !$omp target teams distribute parallel do
    do at = 1, size(results)
      half = at
      results(at) = half + half
    end do
  end subroutine
end program
