! With the option that the manual names, flang takes private and firstprivate on target itself.
! FLAGS: -mmlir --enable-delayed-privatization-staging
program private_on_target
  implicit none
  integer :: scratch, start, weights(4), found, cells(64), i
  scratch = 5
  start = 7
  weights = [1, 2, 3, 4]
  !$omp target private(scratch) firstprivate(start, weights) map(from: found)
  scratch = start + weights(4)
  start = 0
  weights(4) = 0
  found = scratch
  !$omp end target
  if (found /= 11) error stop 'the copies began with wrong values'
  if (scratch /= 5 .or. start /= 7 .or. weights(4) /= 4) error stop 'an original has changed'
  !$omp target teams distribute parallel do firstprivate(start) map(from: cells)
  do i = 1, 64
    cells(i) = start + i
  end do
  if (any(cells /= [(7 + i, i = 1, 64)])) error stop 'a combined construct'
  print '(a)', 'PASS'
end program
