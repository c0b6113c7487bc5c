! A kernel that prints, with the text that the same statements give on the host.
!
!     gantry run report.f90
program report
  implicit none
  integer, parameter :: cells = 1000
  real(8) :: heat(cells)
  integer :: cell

  heat = [(1d0 / cell, cell = 1, cells)]
  print *, 'The host starts.'

  !$omp target teams distribute parallel do map(to: heat)
  do cell = 1, cells
    if (heat(cell) > 0.4d0) print '(A, I4, A, F6.3)', 'Cell', cell, ' is hot:', heat(cell)
  end do

  !$omp target map(to: heat)
  print *, 'Every 250th cell:', heat(250::250)
  if (heat(cells) < 0) error stop 'the heat is negative'
  !$omp end target
end program
