! A program written for GPTL, which takes its options from the file gptlnl.
!
!     gfortran -O2 namelist.f90 $(pkg-config --cflags --libs perfd-gptl) -o namelist
!     ./namelist
!     cat timing.0
!     perfq calltree
program namelist_example
  use gptl
  implicit none
  integer, parameter :: points = 200000, sweeps = 100
  double precision, allocatable :: field(:)
  integer :: sweep, status

  call gptlprocess_namelist('gptlnl', 10, status)
  if (status /= 0) stop 1
  status = gptlinitialize()
  status = gptlstart('total')

  status = gptlstart('set_up')
  allocate (field(points), source=0d0)
  call apply_boundary()
  status = gptlstop('set_up')

  do sweep = 1, sweeps
    status = gptlstart('sweep')
    field(2:points - 1) = (field(:points - 2) + field(3:)) / 2
    call apply_boundary()
    status = gptlstop('sweep')
  end do

  status = gptlstop('total')
  print '(a, f8.4)', 'heat in the rod:', sum(field)
  status = gptlpr(0)
  status = gptlfinalize()

contains

  subroutine apply_boundary()
    status = gptlstart('boundary')
    field([1, points]) = 1
    status = gptlstop('boundary')
  end subroutine

end program
