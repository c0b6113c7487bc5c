! Allocatable arrays, and allocatable components, keep their bounds and their host storage.
program allocatables
  implicit none
  type :: field
    integer :: scale
    real, allocatable :: values(:)
  end type
  type(field) :: f
  integer, allocatable :: grid(:, :)
  integer :: i, round

  do round = 1, 2
    allocate(grid(-1:2 * round, 3))
    grid = 1
    !$omp target enter data map(to: grid)
    !$omp target
    grid(lbound(grid, 1), 3) = size(grid)
    !$omp end target
    if (grid(-1, 3) /= 1) error stop 'copied back too early'
    !$omp target exit data map(from: grid)
    if (grid(-1, 3) /= 3 * (2 * round + 2) .or. grid(0, 3) /= 1) error stop 'grid'
    deallocate(grid)
  end do

  f%scale = 3
  allocate(f%values(10))
  f%values = 2
  !$omp target teams distribute parallel do map(tofrom: f%scale, f%values)
  do i = 1, 10
    f%values(i) = f%values(i) * f%scale
  end do
  if (any(f%values /= 6)) error stop 'component'
  deallocate(f%values)
  print '(a)', 'PASS'
end program
