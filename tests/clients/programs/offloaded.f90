! A loop and a reduction, for either of -fopenacc and -fopenmp. With an argument, the loop runs past its array.
program offloaded
  implicit none
  integer, parameter :: count = 1000
  integer :: values(count), total, last, i

  last = count + 600 * command_argument_count()
  !$acc parallel loop copyout(values)
  !$omp target teams distribute parallel do simd num_teams(2) map(from: values)
  do i = 1, last
    values(i) = 2 * i
  end do

  total = 0
  !$acc parallel loop copyin(values) reduction(+:total)
  !$omp target teams distribute parallel do num_teams(2) map(to: values) reduction(+:total)
  do i = 1, count
    total = total + values(i)
  end do
  print '(i0)', total
end program offloaded
