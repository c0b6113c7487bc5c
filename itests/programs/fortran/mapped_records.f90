! A kernel assigns, allocates and prints whole arrays of a derived type whose descriptors were mapped.
! OUTPUT: 2.0 5.0 7.0 ab 1 2.0 5.0 7.0 ab 2\nPASS\n
program mapped_records
  implicit none
  type place
    real :: x = 2
    complex :: z = (5, 7)
  end type
  type particle
    type(place) :: at
    character(2) :: tag = 'ab'
    integer :: number(1) = 9
  end type
  type cell
    type(particle), allocatable :: members(:)
  end type
  type(particle), allocatable :: first(:), second(:), scratch(:)
  type(cell) :: home
  integer :: round, made
  logical :: ok

  allocate(first(2), second(2), home%members(2))
  ok = .true.
  do round = 1, 2
    first%number(1) = [1, 2] * round
    !$omp target map(to: first) map(tofrom: second, home%members) map(alloc: scratch) map(from: made)
    second = first
    home%members = cshift(first, 1)
    allocate(scratch(3))
    made = sum(scratch%number(1)) + int(scratch(3)%at%z%im)
    deallocate(scratch)
    if (round == 1) print '(2(3(F3.1, 1X), A, 1X, I1, :, 1X))', second
    !$omp end target
    ok = ok .and. made == 34 .and. all(second%number(1) == [1, 2] * round)
    ok = ok .and. all(home%members%number(1) == [2, 1] * round)
    ! The host's descriptors still name the host's type.
    second = home%members
    ok = ok .and. second(1)%tag == 'ab'
  end do
  if (ok) print '(A)', 'PASS'
end program
