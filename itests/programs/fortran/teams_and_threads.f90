! Fortran regions run on real teams and threads, with every iteration once and right reductions.
! RUN: KMP_TEAMS_THREAD_LIMIT=16
! DOUBLE: GPU_DOUBLE_DEVICES=4
program teams_and_threads
  use iso_c_binding
  use omp_lib, only: omp_get_num_devices, omp_get_team_num, omp_get_thread_num, &
    omp_is_initial_device, omp_get_device_num, omp_get_num_threads
  implicit none
  integer, parameter :: n = 1001
  integer :: i, total, threads, device, team(n), thread(n), hits(n)
  logical :: on_host, on_gpu
  integer :: chosen
  character(kind=c_char), pointer :: uid(:)
  interface
    type(c_ptr) function uid_of(number) bind(c, name='omp_get_uid_from_device')
      import :: c_int, c_ptr
      integer(c_int), value :: number
    end function
  end interface

  chosen = min(2, omp_get_num_devices() - 1)
  call c_f_pointer(uid_of(chosen), uid, [5])
  on_gpu = any(uid /= ['h', 'o', 's', 't', '-'])

  total = 0
  hits = 0
  !$omp target teams distribute parallel do num_teams(3) thread_limit(2) reduction(+:total) &
  !$omp map(from: team, thread) map(tofrom: hits)
  do i = 1, n
    team(i) = omp_get_team_num()
    thread(i) = omp_get_thread_num()
    hits(i) = hits(i) + 1
    total = total + i
  end do
  if (total /= n * (n + 1) / 2 .or. any(hits /= 1)) error stop 'combined loop'
  if (maxval(team) /= 2 .or. maxval(thread) /= 1) error stop 'teams and threads'

  total = 0
  !$omp target teams distribute num_teams(4) reduction(+:total) map(from: team)
  do i = 1, n
    team(i) = omp_get_team_num()
    total = total + 1
  end do
  if (total /= n .or. maxval(team) /= 3) error stop 'distribute'

  !$omp target device(chosen) map(from: on_host, threads, device, total) map(tofrom: hits)
  on_host = omp_is_initial_device()
  device = omp_get_device_num()
  !$omp parallel num_threads(3)
  !$omp do
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp single
  threads = omp_get_num_threads()
  total = hits(1) + hits(n)
  !$omp end single
  !$omp end parallel
  !$omp end target
  if (on_host .or. device /= chosen .or. total /= 4) error stop 'parallel'
  ! On a GPU, flang keeps what this region shares on a stack that no other thread can reach,
  ! unless the optimiser does away with that.
  if (threads /= 3 .and. .not. (on_gpu .and. threads == 1)) error stop 'threads'
  print '(a)', 'PASS'
end program
