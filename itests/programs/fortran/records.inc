! A test runs one procedure on the host and on the device, and that notes its results in a record,
! of which each has a copy. They have to agree, so the host's libraries are the reference.
module records
  implicit none
  type record
    integer :: count = 0
    real(8) :: values(2000) = 0, tolerances(2000) = 0
  end type
  type(record) :: noted
  !$omp declare target(noted)
  interface note
    module procedure note_double, note_single, note_double_complex, note_single_complex
    module procedure note_integer, note_long, note_logical, note_text
  end interface
contains
  subroutine add(value, tolerance)
    !$omp declare target
    real(8), value :: value, tolerance
    noted%count = noted%count + 1
    noted%values(noted%count) = value
    noted%tolerances(noted%count) = tolerance
  end subroutine

  impure elemental subroutine note_double(x)
    !$omp declare target
    real(8), intent(in) :: x
    call add(x, 32 * epsilon(x) * abs(x))
  end subroutine

  impure elemental subroutine note_single(x)
    !$omp declare target
    real(4), intent(in) :: x
    call add(real(x, 8), 32d0 * epsilon(x) * abs(x))
  end subroutine

  impure elemental subroutine note_double_complex(z)
    !$omp declare target
    complex(8), intent(in) :: z
    call add(z%re, 32 * epsilon(1d0) * (abs(z%re) + abs(z%im)))
    call add(z%im, noted%tolerances(noted%count))
  end subroutine

  impure elemental subroutine note_single_complex(z)
    !$omp declare target
    complex(4), intent(in) :: z
    call add(real(z%re, 8), 32d0 * epsilon(1.0) * (abs(z%re) + abs(z%im)))
    call add(real(z%im, 8), noted%tolerances(noted%count))
  end subroutine

  impure elemental subroutine note_integer(n)
    !$omp declare target
    integer, intent(in) :: n
    call add(real(n, 8), 0d0)
  end subroutine

  impure elemental subroutine note_long(n)
    !$omp declare target
    integer(8), intent(in) :: n
    call add(real(n, 8), 0d0)
  end subroutine

  impure elemental subroutine note_logical(yes)
    !$omp declare target
    logical, intent(in) :: yes
    call add(merge(1d0, 0d0, yes), 0d0)
  end subroutine

  impure elemental subroutine note_text(text)
    !$omp declare target
    character(*), intent(in) :: text
    integer :: at, hash
    hash = 0
    do at = 1, len(text)
      hash = mod(hash * 131 + iachar(text(at:at)), 1000003)
    end do
    call add(len(text) * 1d7 + hash, 0d0)
  end subroutine

  subroutine compare
    type(record) :: host
    logical :: ok
    integer :: at
    host = noted
    !$omp target update from(noted)
    ok = host%count > 0 .and. noted%count == host%count
    if (.not. ok) print *, 'the host noted', host%count, 'values and the device', noted%count
    do at = 1, host%count
      associate (want => host%values(at), got => noted%values(at))
        if (got == want .or. (isnan(got) .and. isnan(want))) cycle
        if (abs(want) <= huge(want) .and. abs(got - want) <= host%tolerances(at)) cycle
        print *, 'value', at, 'is', got, 'and not', want
        ok = .false.
      end associate
    end do
    print '(a)', merge('PASS', 'FAIL', ok)
  end subroutine
end module
