! Regions by literal, by padded variable and by handle, around each kind of procedure.
module solver
  use perfd
  implicit none
contains
  recursive subroutine descend(depth)
    integer, intent(in) :: depth
    call perfd_begin("level")
    if (depth > 1) call descend(depth - 1)
    call perfd_end("level")
  end subroutine
end module

subroutine standalone()
end subroutine

program phases
  use perfd
  use solver
  implicit none
  character(len=40) :: name
  type(perfd_handle) :: handle
  integer :: i

  call perfd_begin("outer")
  handle = perfd_handle_of("step 1  ")
  do i = 1, 6
    write (name, '("step ", i0)') mod(i, 2)
    call perfd_begin(name)
    call perfd_end(trim(name))
  end do
  call perfd_begin(handle)
  call perfd_end("step 1")
  call descend(4)
  call standalone()
  call contained()
  if (perfd_seconds("outer ") <= 0 .or. perfd_seconds("never") /= 0) error stop 99
  call perfd_end("outer")
contains
  subroutine contained()
  end subroutine
end program
