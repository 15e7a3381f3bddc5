! DO loops of each kind, beside array syntax that only the compiler makes loops of.
module physics
  implicit none
contains
  subroutine relax(a, n)
    integer, intent(in) :: n
    real, intent(inout) :: a(n, n)
    integer :: i, j
    a = a + 1
    do j = 1, n ! nest
      do i = 1, n
        a(i, j) = a(i, j) * 2
      end do
    end do
    a = matmul(a, transpose(a))
  end subroutine
end module

subroutine foo(n, total)
  implicit none
  integer :: n, total, i
  do i = n, 1, -2 ! stepped
    total = total + i
  end do
  do while (total < 20) ! while
    total = total + 3
  end do
  do ! exit
    total = total + 1
    if (total > 30) exit
  end do
  do 10 i = 1, n ! return
    if (i == 2) return
10 continue
end subroutine

program weather
  use physics
  implicit none
  real :: a(3, 3)
  integer :: step, total, i
  a = 0
  total = 0
  do step = 0, 2 ! main
    call relax(a, 3)
    call foo(step, total)
  end do
  print *, (a(i, i) * i, i = 1, 3), total, maxloc(a), [(i, i = 1, total, 16)]
end program
