! flang maps each record of an array by itself. A million of them must not cost a gigabyte.
! LOCAL: it measures one process.
! HOST-DEVICE: it measures the host's memory.
program many_flat_records
  implicit none
  type record
    real(8) :: x, y, rest(4)
  end type
  type(record), allocatable :: records(:)
  character(80) :: line
  integer :: unit, peak_kib
  allocate (records(1000000))
  records = record(1, 0, 0)
  !$omp target map(tofrom: records)
  records(1000000)%y = records(1)%x + records(1000000)%x
  !$omp end target
  open (newunit=unit, file='/proc/self/status', action='read')
  do
    read (unit, '(a)') line
    if (line(:6) == 'VmHWM:') exit
  end do
  read (line(8:), *) peak_kib
  if (records(1000000)%y == 2 .and. peak_kib < 300000) print '(a)', 'PASS'
end program
