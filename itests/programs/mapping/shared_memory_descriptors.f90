! Under unified shared memory, allocatables and components are counted, and kernels use them in place.
! DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
! LOCAL: another rank shares no memory.
program shared_memory_descriptors
  use iso_c_binding
  use omp_lib
  implicit none
  !$omp requires unified_shared_memory
  type :: field
    integer :: steps
    integer, allocatable :: cells(:)
  end type
  type(field) :: state
  integer, allocatable, target :: cells(:)
  integer :: round
  logical :: ok

  ok = .true.
  do round = 1, 3
    allocate(cells(4 * round), state%cells(4 * round))
    cells = round
    state%steps = 0
    state%cells = 0
    !$omp target enter data map(to: cells)
    ok = ok .and. omp_target_is_present(c_loc(cells(4 * round)), 0) /= 0
    !$omp target map(close, alloc: cells) map(tofrom: state, state%cells)
    cells(4 * round) = cells(1) + 1
    state%cells(4 * round) = 7
    state%steps = round
    !$omp end target
    !$omp target exit data map(release: cells)
    ok = ok .and. omp_target_is_present(c_loc(cells(1)), 0) == 0
    ok = ok .and. cells(4 * round) == round + 1 .and. state%cells(4 * round) == 7 .and. state%steps == round

    !$omp target map(close, tofrom: cells)
    cells(1) = -1
    !$omp end target
    ok = ok .and. cells(1) == -1
    deallocate(cells, state%cells)
  end do
  print '(A)', merge('PASS', 'FAIL', ok)
end program
