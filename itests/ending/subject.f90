! What main.c runs, in Fortran. Its first output is in a region.
module subject
  use iso_c_binding
  implicit none
  integer :: counter = 0
contains
  subroutine subject_print() bind(c)
    !$omp target
    print '(a)', 'kernel'
    flush (6)
    !$omp end target
  end subroutine

  subroutine subject_begin() bind(c)
    !$omp target enter data map(to: counter)
    call subject_print()
  end subroutine

  integer(c_int) function subject_step() bind(c)
    integer :: value
    !$omp target map(from: value) map(alloc: counter)
    counter = counter + 1
    value = counter
    !$omp end target
    subject_step = merge(value, -1, counter == 0)
  end function

  subroutine subject_stop(from_kernel) bind(c)
    integer(c_int), value :: from_kernel
    if (from_kernel /= 0) then
      !$omp target
      error stop 7, quiet=.true.
      !$omp end target
    end if
    stop 7, quiet=.true.
  end subroutine

  subroutine subject_fail() bind(c)
    !$omp target device(99)
    !$omp end target
  end subroutine
end module
