! Output statements give the same bytes in a target region as on the host, in order and whole.
! OUTPUT: (?s) before\n inside 1\n after\n PASS\n
! RUN:
! RUN: stop => 3 Fortran STOP: code 3
! RUN: error => 1 Fortran ERROR STOP: it went wrong
! RUN: quiet => 4
! RUN: defined => 1 gantry: error: .*output.f90:\d+: a target region cannot write with a derived type's own output procedure.*
module statements
  implicit none
  type pair
    integer :: left = 1, right = 2
  end type
  type, extends(pair) :: sample
    logical(1) :: valid = .true.
    complex(8) :: values(2) = (1.5d0, -2d0)
    character(3) :: names(2) = ['ab ', 'cde']
    type(pair) :: corners(2)
  end type
  type secret
    integer :: value = 0
  end type
  interface write(formatted)
    module procedure write_secret
  end interface
contains
  subroutine write_secret(it, unit, style, widths, status, message)
    class(secret), intent(in) :: it
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: style
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(A)', iostat=status) '***'
  end subroutine

  subroutine write_all(unit, grid)
    !$omp declare target
    integer, intent(in) :: unit
    real(8), intent(in) :: grid(:, :)
    integer :: at, status, none(0), many(200)
    logical(2) :: flags(3)
    character(3) :: words(3)
    character(300) :: long(3)
    character(kind=4, len=2) :: wide
    character(12) :: text, lines(3)
    character(60) :: message
    character(4) :: pieces(2)
    type(sample) :: samples(3)
    samples(3)%corners(2)%left = 9
    do at = 1, 200
      many(at) = at * at
    end do
    do at = 1, 3
      flags(at) = at == 2
      words(at) = achar(96 + at)
      long(at) = achar(64 + at)
      lines(at) = 'untouched'
    end do
    wide = 4_'ab'
    pieces(1) = '(I3,'
    pieces(2) = 'L2)'
    write (unit, *) -5_1, 300_2, unit - unit, huge(1_8), -huge(1_16), 1.5, 1d-300, .true., .false._1
    write (unit, *) (1.0, -2.5), (1d0, 3d100), 'text', '', wide, 0.5_2, 0.25_3
    write (unit, *) grid, none, flags, words, (many(at), at = 1, 5)
    write (unit, *) grid(2, :), many(200:1:-1), many(::7), long(::2), words(3:1:-2)
    write (unit, *)
    write (unit, *) samples(1), samples(3:1:-2)
    write (unit, '(4I3)') samples(3)%corners
    write (unit, '(I5, F8.3, ES12.4, 1X, A, L2, /, Z4.4, 3(G10.3))') 42, 3.14159, 1d10, 'abc', .true., 255, grid(:, 1)
    write (unit, 10) many(1:7)
10  format('row', 3I4)
    write (unit, pieces) 7, .true.
    write (unit, '(A)', advance='no') 'open '
    write (unit, '(F5.1)', decimal='comma', sign='plus', round='down') 2.99
    write (int(unit, 8), *, delim='quote') 'say "hi"'
    write (text, '(I4, A)') 12, 'ab'
    write (lines, '(I2)') 1, 2
    write (unit, '(4(A, "|"))') text, lines
    write (text, *) 7
    message = 'unchanged'
    write (unit, '(A)', iostat=status, iomsg=message) text
    write (unit, *) status, message
    write (text, '(I20)', iostat=status, iomsg=message) 1
    write (unit, *) status, message
    flush (unit)
  end subroutine

  function content(unit) result(bytes)
    integer, intent(in) :: unit
    character(:), allocatable :: bytes
    character(1000) :: line
    integer :: status, length
    bytes = ''
    rewind (unit)
    do
      read (unit, '(A)', advance='no', size=length, iostat=status) line
      if (is_iostat_end(status)) exit
      bytes = bytes // line(:length) // new_line('a')
    end do
    close (unit)
  end function
end module

program output
  use statements
  implicit none
  character(10) :: scenario
  character(:), allocatable :: ours, theirs
  real(8) :: grid(3, 4)
  integer :: at, how, row(4), seen(100)
  type(secret) :: hidden
  logical :: ok

  call get_command_argument(1, scenario)
  how = index('seqd', scenario(1:1))
  print *, 'before'
  !$omp target map(to: hidden)
  print *, 'inside', 1
  if (how == 1) stop 3
  if (how == 2) error stop 'it went wrong'
  if (how == 3) error stop 4, quiet=.true.
  if (how == 4) print *, hidden
  !$omp end target
  print *, 'after'

  grid = reshape([(at / 7d0, at = 1, 12)], shape(grid))
  open (20, status='scratch')
  open (21, status='scratch')
  call write_all(20, grid)
  !$omp target map(to: grid)
  call write_all(21, grid)
  !$omp end target
  theirs = content(20)
  ours = content(21)
  ok = len(ours) > 2000 .and. len(ours) == len(theirs) .and. ours == theirs
  if (.not. ok) print '(A)', ours, theirs

  open (22, status='scratch', form='unformatted')
  !$omp target teams distribute parallel do num_teams(2)
  do at = 1, 100
    write (22) at, 2 * at, 3 * at, 4 * at
  end do
  rewind (22)
  seen = 0
  do at = 1, 100
    read (22) row
    ok = ok .and. all(row == row(1) * [1, 2, 3, 4])
    seen(row(1)) = seen(row(1)) + 1
  end do
  print *, merge('PASS', 'FAIL', ok .and. all(seen == 1))
end program
