! The intrinsics that reduce, search and rearrange arrays give the host's results, on sections too.
include 'records.inc'

module intrinsics
  use records
  implicit none
contains
  subroutine reduce(a, n, z, mask)
    !$omp declare target
    real(8) :: a(:, :, :)
    integer :: n(:, :, :), axis
    complex(4) :: z(:, :)
    logical :: mask(:, :, :)
    call note([sum(a), product(a(:, 1, :)), maxval(a), minval(a, mask), norm2(a), sum(a, .false.)])
    call note([maxval(a(2:1, :, :)), minval(a, a > 1d9), norm2(1d200 * a(:, 1, 1)), norm2(0 * a)])
    call note([sum(real(a), mask), maxval(real(a)), norm2(real(a(1, :, 1))), minval(real(a(2:1, 1, 1)))])
    call note([sum(n), product(n(:, 1, 1)), maxval(n, mask), minval(n(2:1, :, :)), maxval(n(2:1, :, :))])
    call note([iall(n), iany(n, mask), iparity(n), count(mask), int(sum(int(n(:, 1, 1), 1)))])
    call note([sum(int(n, 8) * 2_8**33), count(mask, kind=8)])
    call note([all(mask), any(mask), parity(mask), all(n > -99), any(logical(mask(2:1, :, :), 1)) .and. .true.])
    call note([sum(z), product(z(1, :))])
    call note(sum(cmplx(z, kind=8), 2))
    do axis = 1, 3
      call note([sum(a, axis, mask), maxval(a, axis), minval(a, axis, mask), norm2(a, axis), product(a, axis)])
      call note([shape(sum(n, axis)), sum(n, axis), count(mask, axis), iany(n, axis), maxval(n, axis, mask)])
      call note([all(mask, axis), any(mask, axis), parity(mask, axis)])
    end do
  end subroutine

  subroutine search(a, n, mask)
    !$omp declare target
    real(8) :: a(:, :, :), gaps(4)
    integer :: n(:, :, :), axis
    logical :: mask(:, :, :)
    character(2) :: words(3)
    gaps = a(1, 1, 1)
    gaps(::2) = transfer(-1_8, gaps(1))
    words = ['b ', 'ab', 'b ']
    call note([maxloc(a), minloc(a, mask), maxloc(n, back=.true.), minloc(n), maxloc(n, n > 99), maxloc(gaps)])
    call note([findloc(n, n(2, 2, 1)), findloc(a, a(2, 1, 2), back=.true.), findloc(mask, .false.), findloc(n, 99)])
    call note([maxloc(words), minloc(words), findloc(words, 'b', back=.true.), minloc(a(:, 1, 1), 1)])
    call note(maxloc(real(a), kind=8))
    call note([maxval(words), minval(words)])
    do axis = 1, 3
      call note([maxloc(a, axis), minloc(n, axis, mask, back=.true.), findloc(n, 1, axis)])
    end do
  end subroutine

  subroutine multiply(a, n, z, mask)
    !$omp declare target
    real(8) :: a(:, :)
    integer :: n(:, :)
    complex(4) :: z(:, :)
    logical :: mask(:, :)
    call note([matmul(a, transpose(a)), matmul(transpose(a), a), matmul(a, a(1, :)), matmul(a(:, 1), a)])
    call note([matmul(n, transpose(a)), dot_product(a(:, 1), a(:, 2)), dot_product(n(1, :), a(2, :))])
    call note([matmul(real(a), real(n(1, :))), dot_product(real(a(:, 1)), real(a(:, 2)))])
    call note([matmul(n, transpose(n)), shape(matmul(n, transpose(n))), dot_product(n(:, 1), n(:, 2))])
    call note([matmul(z, transpose(z)), dot_product(z(:, 1), z(:, 2))])
    call note(real(matmul(z, a(1, :size(z, 2)))))
    call note([matmul(mask, transpose(mask)), dot_product(mask(:, 1), mask(:, 2))])
  end subroutine

  subroutine rearrange(n, mask, by)
    !$omp declare target
    integer :: n(:, :), by, axis
    logical :: mask(:, :)
    character(2) :: words(2)
    words = ['ab', 'cd']
    call note([transpose(n), shape(transpose(n)), reshape(n, [by, 3]), reshape(n, [5, by, 2], [7, 8], [3, 1, 2])])
    call note([pack(n, mask), pack(n, .true.), pack(n, n > 99, n(:, 1)), unpack(pack(n, mask), mask, -1)])
    call note([cshift(n(:, 1), -by), cshift(n(1, :), 7 * by), eoshift(n(:, 1), by), eoshift(n(1, :), -1, 9)])
    call note([cshift(n, n(1, :)), eoshift(n, n(:, 1) / 3, n(:, 2), 2), spread(by, 1, 3), spread(n, 3, -1)])
    call note([transfer(n(1, :), [1_1]) + 0, transfer([real(by), 2.0], 1, 1), transfer(words, 1)])
    call note(eoshift(words, by - 1))
    do axis = 1, 2
      call note([cshift(n, by, axis), eoshift(n, -1, dim=axis), spread(n, axis, by), lbound(n, axis), size(n, axis)])
    end do
    call inquire_any_rank(n)
  end subroutine

  subroutine inquire_any_rank(array)
    !$omp declare target
    integer :: array(..)
    call note([size(array), shape(array), lbound(array), ubound(array), size(array, 2)])
    call note(is_contiguous(array))
  end subroutine

  subroutine compute(a, n, z, mask)
    !$omp declare target
    real(8) :: a(6, 4, 2)
    integer :: n(3, 4, 2)
    complex(4) :: z(2, 3)
    logical :: mask(3, 4, 2)
    call reduce(a(6:1:-2, :, :), n, z, mask)
    call search(a(::2, :, :), n(:, 4:1:-1, :), mask)
    call multiply(a(::2, :, 2), n(:, :, 1), z, mask(:, :, 2))
    call rearrange(n(3:1:-1, :, 1), mask(:, :, 1), 2)
  end subroutine
end module

program array_intrinsics
  use intrinsics
  implicit none
  real(8) :: a(6, 4, 2), drawn(1000)
  integer :: n(3, 4, 2), at
  complex(4) :: z(2, 3)
  logical :: mask(3, 4, 2)
  a = reshape([(modulo(at * 37, 23) / 8d0 - 1, at = 1, 48)], shape(a))
  n = reshape([(modulo(at * 11, 13) - 4, at = 1, 24)], shape(n))
  z = reshape([(cmplx(at, 2 - at) / 2, at = 1, 6)], shape(z))
  mask = modulo(n, 3) /= 0
  call compute(a, n, z, mask)
  !$omp target map(drawn)
  call compute(a, n, z, mask)
  call random_number(drawn)
  !$omp end target
  if (minval(drawn) < 0 .or. maxval(drawn) >= 1 .or. abs(count(drawn < 0.5) - 500) > 100) error stop 'random_number'
  call compare
end program
