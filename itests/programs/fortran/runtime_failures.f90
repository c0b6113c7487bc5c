! Where flang's runtime would end the program, a GPU's kernel ends and the host names the cause.
! GPU-ONLY
! RUN:
! RUN: negative => 1 gantry: error: .*REPEAT is asked for a negative number of copies.*
program runtime_failures
  implicit none
  character(6) :: text
  integer :: copies

  copies = merge(3, -1, command_argument_count() == 0)
  !$omp target map(from: text)
  text = repeat('ab', copies)
  !$omp end target
  if (text == 'ababab') print '(A)', 'PASS'
end program
