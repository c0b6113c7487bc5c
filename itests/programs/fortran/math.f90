! Every elemental math intrinsic and ** gives the host's result, for reals and complex numbers.
include 'records.inc'

module intrinsics
  use ieee_arithmetic
  use records
  implicit none
  interface twice
    module procedure twice_single, twice_double
  end interface
contains
  complex(4) function twice_single(z)
    !$omp declare target
    complex(4), value :: z
    twice_single = 2 * z
  end function

  complex(8) function twice_double(z)
    !$omp declare target
    complex(8), value :: z
    twice_double = 2 * z
  end function

  subroutine in_single(x, y, z, w, n)
    !$omp declare target
    integer, parameter :: k = 4
    real(k) :: x, y
    complex(k) :: z, w
    integer :: n
    include 'math.inc'
  end subroutine

  subroutine in_double(x, y, z, w, n)
    !$omp declare target
    integer, parameter :: k = 8
    real(k) :: x, y
    complex(k) :: z, w
    integer :: n
    include 'math.inc'
  end subroutine

  subroutine compute(x, y, z)
    !$omp declare target
    real(8) :: x(:), y(:)
    complex(8) :: z(:)
    integer :: at
    do at = 1, size(x)
      call in_double(x(at), y(at), z(at), z(1), at + 2)
      call in_single(real(x(at)), real(y(at)), cmplx(z(at)), cmplx(z(1)), at + 2)
    end do
  end subroutine
end module

program math
  use intrinsics
  implicit none
  real(8) :: x(6) = [1.25d0, -2.5d0, 37.75d0, -1d-3, 1234567d0, 0.5d0]
  real(8) :: y(6) = [0.375d0, -0.625d0, 0.0625d0, 0.6875d0, -0.25d0, 0.125d0]
  ! The last two lie on the two sides of a branch cut.
  complex(8) :: z(6) = [(0.5d0, 0.25d0), (-1.5d0, 2d0), (1d-3, -1d-4), (-0.25d0, -3d0), (-2d0, 0d0), (-2d0, -0d0)]
  call compute(x, y, z)
  !$omp target
  call compute(x, y, z)
  !$omp end target
  call compare
end program
