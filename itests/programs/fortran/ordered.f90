! The ordered blocks of a loop run in the order of its iterations, under any schedule.
module sequence
  implicit none
  integer, parameter :: n = 150
contains
  subroutine append(order, next, value)
    !$omp declare target
    integer :: order(:), next, value
    !$omp ordered
    next = next + 1
    order(next) = value
    !$omp end ordered
  end subroutine
end module

program ordered
  use sequence
  implicit none
  integer :: order(3 * n), plain(n), next, at
  next = 0
  !$omp target parallel do ordered schedule(dynamic) num_threads(3) map(order, next)
  do at = 1, n
    !$omp ordered
    next = next + 1
    order(next) = at
    !$omp end ordered
  end do

  !$omp target parallel num_threads(5) map(order, next, plain)
  !$omp do ordered schedule(static, 4)
  do at = n + 1, 2 * n
    call append(order, next, at)
  end do
  !$omp do
  do at = 1, n
    plain(at) = order(n + at)
  end do
  !$omp do ordered
  do at = 2 * n + 1, 4 * n
    if (mod(at, 2) == 0) call append(order, next, at / 2 + n)
  end do
  !$omp end target parallel
  print '(a)', merge('PASS', 'FAIL', all(order == [(at, at = 1, 3 * n)]) .and. all(plain == order(n + 1:2 * n)))
end program
