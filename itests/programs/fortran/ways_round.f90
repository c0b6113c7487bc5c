! The ways round flang's faults that docs/compatibility.md gives.
program ways_round
  use iso_c_binding
  use omp_lib
  implicit none
  real, allocatable, target :: values(:), empty(:)
  real :: total
  integer :: index
  logical :: ok

  allocate(values(100), source=2.0)
  allocate(empty(0))
  !$omp target enter data map(to: values, empty)
  ok = c_associated(address_on_device(values, size(values)), omp_get_mapped_ptr(c_loc(values), 0))

  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do index = 1, 100
    total = total + values(index)
  end do

  !$omp target map(present, alloc: empty) if(size(empty) > 0)
  empty = 1
  !$omp end target
  if (ok .and. total == 200) print '(A)', 'PASS'
contains
  type(c_ptr) function address_on_device(array, count)
    integer, intent(in) :: count
    real, target :: array(count)
    !$omp target data use_device_addr(array)
    address_on_device = c_loc(array)
    !$omp end target data
  end function
end program
