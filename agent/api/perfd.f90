! perfd's regions: time parts of your own program. See perfd(3).
!
!     gfortran app.f90 $(pkg-config --cflags --libs perfd-fortran)
!
! The module has only interfaces to libperfd, so it has no code to link. For a compiler other than
! the one that perfd was built with, compile this file along with the program.
module perfd
  use, intrinsic :: iso_c_binding, only: c_double, c_null_ptr, c_ptr
  implicit none
  private
  public :: perfd_handle, perfd_handle_of, perfd_begin, perfd_end, perfd_seconds
  public :: perfd_begin_handle, perfd_end_handle
  public :: perfd_trace_on, perfd_trace_off
  public :: perfd_add_counters, perfd_count, perfd_event_code, perfd_event_name

  ! Valid in all threads for the life of the process.
  type, bind(c) :: perfd_handle
    type(c_ptr), private :: region = c_null_ptr
  end type

  ! Each takes a name, whose trailing blanks do not count, or a handle.
  interface perfd_begin
    subroutine perfd_begin(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine perfd_begin_handle(handle) bind(c)
      import :: perfd_handle
      type(perfd_handle), value :: handle
    end subroutine
  end interface

  interface perfd_end
    subroutine perfd_end(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine perfd_end_handle(handle) bind(c)
      import :: perfd_handle
      type(perfd_handle), value :: handle
    end subroutine
  end interface

  interface
    type(perfd_handle) function perfd_handle_of(name)
      import :: perfd_handle
      character(len=*), intent(in) :: name
    end function

    ! The calling thread's time in the region so far; negative if that is not being recorded.
    real(c_double) function perfd_seconds(name)
      import :: c_double
      character(len=*), intent(in) :: name
    end function

    ! Under perfd-wrap --trace, these start and stop the trace of all of the process's threads.
    subroutine perfd_trace_on() bind(c)
    end subroutine

    subroutine perfd_trace_off() bind(c)
    end subroutine

    ! Also counts these events, metrics or groups from now on. 0, or -1 if any cannot be counted.
    integer function perfd_add_counters(list)
      character(len=*), intent(in) :: list
    end function

    ! The calling thread's count or metric in the region so far; negative if there is none.
    real(c_double) function perfd_count(name, event)
      import :: c_double
      character(len=*), intent(in) :: name, event
    end function

    ! Both return 0, or -1 if there is no such event or the name does not fit.
    integer function perfd_event_code(event, code)
      character(len=*), intent(in) :: event
      integer, intent(out) :: code
    end function

    integer function perfd_event_name(code, event)
      integer, intent(in) :: code
      character(len=*), intent(out) :: event
    end function
  end interface
end module
