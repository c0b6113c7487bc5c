! As sines.c.
program sines
  use omp_lib
  implicit none
  integer :: device, index
  real(8) :: total

  do device = 0, omp_get_num_devices() - 1
    total = 0
    !$omp target teams distribute parallel do device(device) reduction(+: total)
    do index = 1, 64
      total = total + sin(real(index, 8))**2 + cos(real(index, 8))**2
    end do
    !$omp target device(device)
    if (.not. omp_is_initial_device()) print '(F6.3, A)', total, ' on a device'
    !$omp end target
  end do
end program
