! No thread leaves a worksharing loop before all of its iterations are done.
! RUN: KMP_TEAMS_THREAD_LIMIT=128
program loop_barriers
  implicit none
  integer, parameter :: n = 1000
  integer :: i, round, a(n), b(n)

  a = [(i, i = 1, n)]
  !$omp target parallel num_threads(96) private(round) map(tofrom: a) map(alloc: b)
  do round = 1, 10
    !$omp do
    do i = 1, n
      b(i) = a(n + 1 - i) + 1
    end do
    !$omp do
    do i = 1, n
      a(i) = b(mod(i + 70, n) + 1)
    end do
  end do
  !$omp end target parallel

  ! Two rounds put every element back in its place.
  if (any(a /= [(i + 10, i = 1, n)])) error stop 'a thread ran ahead'
  print '(a)', 'PASS'
end program
