! Routines that gfortran adds of its own: the shared body of two entries, and a finaliser's wrapper.
module cells
  implicit none
  type cell
    integer :: value = 1
  contains
    final :: drop
  end type
contains
  subroutine drop(this)
    type(cell), intent(inout) :: this
    print *, this%value
  end subroutine
end module

subroutine twice(n)
  integer :: n
  n = n + 1
  entry once(n)
  n = n + 1
end subroutine

program entries
  use cells
  type(cell), allocatable :: one
  allocate (one)
  call twice(one%value)
  call once(one%value)
  deallocate (one)
end program
