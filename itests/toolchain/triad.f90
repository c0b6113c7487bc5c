! A kernel that needs few registers, and asks for the largest team.
subroutine triad(a, b, c, scalar, n)
  implicit none
  integer :: n, i
  real(8) :: a(n), b(n), c(n), scalar

  !$omp target teams distribute parallel do thread_limit(1024) map(from: a) map(to: b, c)
  do i = 1, n
    a(i) = b(i) + scalar * c(i)
  end do
end subroutine

program main
  implicit none
  real(8) :: a(3000), b(3000) = 1, c(3000) = 2

  call triad(a, b, c, 3d0, size(a))
  if (all(a == 7)) print '(A)', 'PASS'
end program
