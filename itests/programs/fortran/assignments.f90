! Assignment, allocation, pointers and text work in a region as they do on the host.
include 'records.inc'

module statements
  use records
  implicit none
  type point
    real :: x = 1, y = 2
  end type
  type, extends(point) :: weighted
    real :: weight = 3
  end type
  type path
    integer :: mark = 7
    type(point), allocatable :: points(:)
    character(:), allocatable :: name
  end type
  type atlas
    type(path) :: first
    type(path), allocatable :: others(:)
  end type
contains
  subroutine assign_arrays(n)
    !$omp declare target
    integer :: n, at, v(8), m(3, 4), automatic(n)
    integer, allocatable :: grown(:), grid(:, :)
    v = 8
    call note(v)
    v = [(at * at, at = 1, 8)]
    v(2:) = v(:7)
    v = v(8:1:-1)
    m = reshape([v, v(:4)], [3, 4])
    m(:, ::3) = m(:, 2:3)
    automatic = v(:n)
    call double(m(2, :))
    call note([v, m, automatic])
    where (v > 9) v = -v(8:1:-1)
    forall (at = 1:3) m(at, :at) = m(4 - at, 2:at + 1)
    v(m(1, 1:2) * 0 + [2, 5]) = [0, 1]
    call note([v, m])
    grown = [integer ::]
    do at = 1, n
      grown = [grown, at, pack(v, v > at)]
    end do
    allocate (grid(-1:0, 2:3), source=5)
    call note([grown, grid, lbound(grid)])
    grid = m
    grid = grid(2:, :)
    call note([grid, lbound(grid), ubound(grid), [(v(:at), at = 1, n)]])
  end subroutine

  subroutine double(values)
    !$omp declare target
    integer :: values(4)
    values = 2 * values
  end subroutine

  subroutine allocate_and_point(n)
    !$omp declare target
    integer :: n, status, at
    integer, allocatable, target :: a(:), b(:)
    integer, pointer :: p(:), q(:, :)
    character(40) :: message
    message = ''
    allocate (a(0:2 * n - 1), stat=status)
    a = [(at, at = 1, 2 * n)]
    call note(status)
    allocate (a(1), stat=status, errmsg=message)
    call note([status, min(len_trim(message), 1)])
    allocate (b, mold=a)
    call note([lbound(b), ubound(b)])
    call move_alloc(a, b)
    deallocate (a, stat=status)
    p => b(::2)
    q(1:2, 0:n - 1) => b
    call note([status, p, q(2, :), lbound(q)])
    call note([allocated(a), associated(p, b(::2)), associated(p, b), associated(q)])
    p(5:) => b
    call note(lbound(p))
    allocate (p(n), source=b(:n - 1))
    call note(p)
    deallocate (p)
    call note(associated(p))
  end subroutine

  subroutine copy_objects(n)
    !$omp declare target
    integer :: n
    type(atlas) :: one, two
    type(point) :: row(3)
    class(point), allocatable :: any, other
    allocate (one%first%points(n), one%others(2))
    one%first%name = 'first'
    one%others = one%first
    one%others(2)%points(1)%y = 9
    two = one
    one%others(2)%points = point(5, 6)
    one%others(1)%name = 'changed'
    two%others = two%others(2:1:-1)
    call note([two%others(1)%points%y, two%others(2)%points%x, one%others(2)%points%x])
    call note(two%others(2)%name // one%others(1)%name)
    call note(two%others%mark)
    row(2:) = two%others(1)%points(:2)
    row = cshift(row, 1)
    call note(row%y)
    allocate (weighted :: any)
    other = any
    select type (other)
    type is (weighted)
      call note([other%weight, other%x])
    end select
    any = row(1)
    call note([same_type_as(any, other), extends_type_of(other, any), extends_type_of(any, other)])
    deallocate (other)
    call note(same_type_as(any, other))
  end subroutine

  subroutine handle_text(text, backwards)
    !$omp declare target
    character(*) :: text
    logical, optional :: backwards
    character(6) :: words(3)
    character(:), allocatable :: joined
    character(kind=4, len=4) :: wide
    words = text(3:5)
    words(2:) = [character(3) :: 'abc', 'z']
    wide = 4_' ab'
    joined = trim(text) // repeat('ab', 3)
    joined = joined(2:) // '!'
    call note(words)
    call note(joined)
    call note([adjustl(text), adjustr(text)])
    call note(max(words(2), words(3)))
    call note([text == '  hello', text < 'a', words > 'abc ', lge(text, text(:4)), wide == 4_' ab  ', wide > 4_' b'])
    call note([len_trim(text), index(text, 'l'), index(text, 'l', .true.), index(text, ''), index(text, 'low')])
    call note([scan(text, 'ol'), scan(text, 'eh', .true.), verify(text, ' h'), verify(text, ' o', .true.)])
    call note([index(words, 'c', backwards), scan(text, 'l', backwards), verify(text, text), index(adjustl(wide), 4_'b')])
  end subroutine

  subroutine compute(n)
    !$omp declare target
    integer :: n
    character(9) :: text
    text = '  hello'
    call assign_arrays(n)
    call allocate_and_point(n)
    call copy_objects(n)
    call handle_text(text)
    call handle_text(text, .true.)
  end subroutine
end module

program assignments
  use statements
  implicit none
  real(8) :: a(4, 100), b(4, 100), t(3)
  integer :: n, at
  n = 3 + command_argument_count()
  call compute(n)
  !$omp target
  call compute(n)
  !$omp end target

  b = reshape([(at, at = 1, 400)], shape(b))
  !$omp target teams distribute parallel do private(t) map(from: a)
  do at = 1, 100
    t = b(2:4, at)
    a(:, at) = [t(3:1:-1), sum(t)]
  end do
  if (any(a(:3, :) /= b(4:2:-1, :)) .or. any(a(4, :) /= 3 * b(3, :))) error stop 'a private array'
  call compare
end program
