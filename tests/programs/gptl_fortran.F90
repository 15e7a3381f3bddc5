! A GPTL program with MPI, by the module or, with -DINCLUDED, by the include files.
program gptl_fortran
  use mpi
#ifndef INCLUDED
  use gptl
#endif
  implicit none
#ifdef INCLUDED
  include 'gptl.inc'
  include 'gptlmpi.inc'
#endif
  character(len=100) :: padded = 'solve'
  character(len=8) :: name
  integer :: rank, others, handle = 0, count, is_on, ierror
  integer(8) :: counters(2)
  real(8) :: wall, user, system

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_split(MPI_COMM_WORLD, min(rank, 1), rank, others, ierror)
  call ok(gptlsetoption(GPTLpercent, 1))
  call ok(gptlinitialize())
  call ok(gptlstart(padded))
  call ok(gptlstart_handle('inner' // char(0), handle))
  call ok(gptlbarrier(others, 'wait'))
  call ok(gptlstop_handle('inner', handle))
  call ok(gptlstop('solve'))
  call ok(gptlstartstop_val('given', 1d0 + rank))

  call ok(gptlquery('given', -1, count, is_on, wall, user, system, counters, 2))
  call ok(gptlget_regionname(0, 1, name))
  if (count /= 1 .or. is_on /= 0 .or. wall /= 1d0 + rank .or. name /= 'inner') error stop 'query'
  if (rank > 0) call ok(gptlpr_summary_file(others, 'others.txt  '))

  call ok(gptlstart_threadohd_outer('loop'))
  call ok(gptlstart_threadohd_inner('loop'))
  call ok(gptlstop_threadohd_inner('loop'))
  call ok(gptlstop_threadohd_outer('loop'))
  call ok(gptlpr(rank))
  call ok(gptlfinalize())
  call MPI_Finalize(ierror)

contains

  subroutine ok(result)
    integer, intent(in) :: result

    if (result /= 0) error stop 'a call failed'
  end subroutine

end program
