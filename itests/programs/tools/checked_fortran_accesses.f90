! With --check, Fortran's accesses are checked too, also those that its library makes.
! FLAGS: --check
! HOST-DEVICE: only that has workers.
! LOCAL: a server's kernels are not checked.
! RUN: GANTRY_CHECK=on right => 0 .*check: 0 bugs and 0 cases of waste
! RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off summed => 1 .*check: bug: \S*checked_fortran_accesses.f90:29:\d+: lost result: 'values' is read by the host.*\n.*1 bug and .*
! RUN: GANTRY_CHECK=on GANTRY_CHECK_WASTE=off assigned => 1 .*check: bug: \S*checked_fortran_accesses.f90:38:\d+: stale data: 'values' is read by a kernel.*\n.*1 bug and .*
program checked_fortran_accesses
  implicit none
  real(8), allocatable :: values(:)
  character(16) :: scenario
  integer :: index
  call get_command_argument(1, scenario)
  allocate (values(1000))
  values = 1
  if (scenario == 'right') then
    !$omp target teams distribute parallel do map(tofrom: values)
    do index = 1, 1000
      values(index) = values(index) + index
    end do
  else if (scenario == 'summed') then
    !$omp target teams distribute parallel do map(to: values)
    do index = 1, 1000
      values(index) = values(index) + index
    end do
  else
    call change_after_mapping()
  end if
  if (sum(values) == 501500) print '(a)', 'PASS'
contains
  subroutine change_after_mapping()
    real(8) :: last
    !$omp target data map(to: values)
    values = 2
    ! The clause finds the data present, and so
    ! sends nothing.
    !$omp target map(to: values) map(from: last)
    last = values(1000)
    !$omp end target
    !$omp end target data
  end subroutine
end program
