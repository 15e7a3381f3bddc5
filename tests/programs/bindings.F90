! The same program through each Fortran binding: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
! Its argument names a subroutine. For two ranks.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

module scenarios
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: rank, error

contains

  subroutine ten_sends()
    integer :: i, values(3)
    HANDLE(MPI_Request) :: request
    values = rank
    do i = 1, 10
      if (rank == 0) then
        call MPI_Send(values, 3, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error) ! ten times
      else
        call MPI_Irecv(values, 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error) ! has no buffer
      end if
    end do
    if (any(values /= 0)) error stop 'wrong message'
  end subroutine

  subroutine special_values()
    integer :: sums(3), gathered(6)
    integer, volatile :: value
    integer(MPI_ADDRESS_KIND) :: address(1)
    HANDLE(MPI_Datatype) :: absolute
    HANDLE(MPI_Request) :: requests(1)

    sums = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    gathered = rank + 1
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered, 3, MPI_INTEGER, &
                       MPI_COMM_WORLD, error)

    value = 42 * rank
    call MPI_Get_address(value, address(1), error)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, error)
    call MPI_Type_commit(absolute, error)
    if (rank == 1) then
      call MPI_Send(MPI_BOTTOM, 1, absolute, 0, 0, MPI_COMM_WORLD, error)
      call MPI_Send(MPI_BOTTOM, 1, absolute, 0, 0, MPI_COMM_WORLD, error)
    else
      call MPI_Recv(MPI_BOTTOM, 1, absolute, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &
                    MPI_STATUS_IGNORE, error)
      call MPI_Irecv(MPI_BOTTOM, 1, absolute, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), error)
      call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
      print '(*(i0, :, 1x))', sums, gathered, value
    end if
    call MPI_Type_free(absolute, error)
  end subroutine

  ! To convert these arguments, bindings ask for the communicator's size or commit a datatype.
  subroutine helped_by_the_binding()
    integer :: out(8), in(8)
    HANDLE(MPI_Datatype) :: types(2)
    out = rank
    types = MPI_INTEGER
    call MPI_Gatherv(out, 1, MPI_INTEGER, in, [1, 1], [0, 1], MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    call MPI_Alltoallw(out, [1, 1], [0, 4], types, in, [1, 1], [0, 4], types, MPI_COMM_WORLD, error)
    call MPI_Bcast(out(1:8:2), 4, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    if (any(out(1:8:2) /= 0) .or. any(out(2:8:2) /= rank)) error stop 'wrong broadcast'
  end subroutine
end module

program bindings
  use scenarios
  implicit none
  character(32) :: name

  call get_command_argument(1, name)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  select case (name)
  case ('ten_sends')
    call ten_sends()
  case ('special_values')
    call special_values()
  case ('helped_by_the_binding')
    call helped_by_the_binding()
  case default
    error stop 'no such scenario'
  end select
  call MPI_Finalize(error)
end program
