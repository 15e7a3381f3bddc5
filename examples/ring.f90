! Passes a block round a ring of ranks, with its phases marked as regions.
!
!     mpifort -g -O2 ring.f90 $(pkg-config --cflags --libs perfd-fortran) -o ring
!     mpirun -n 4 ./ring
!     perfq calltree
program ring
  use mpi_f08
  use perfd
  implicit none
  integer, parameter :: length = 100000, laps = 50
  double precision :: block(length) = 0
  integer :: rank, ranks, i, step
  type(perfd_handle) :: lap

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  lap = perfd_handle_of("lap")
  do i = 1, laps
    call perfd_begin(lap)
    do step = 1, ranks
      call compute()
      call pass()
    end do
    call perfd_end(lap)
  end do

  if (rank == 0) print '(i0, " laps added ", i0, " to each element, in ", f5.3, " s")', &
    laps, nint(block(1)), perfd_seconds("lap")
  call MPI_Finalize()

contains

  ! Higher ranks have more to do, so that the others wait in `pass`.
  subroutine compute()
    integer :: sweep
    call perfd_begin("compute")
    do sweep = 0, rank
      block = block + 1
    end do
    call perfd_end("compute")
  end subroutine

  subroutine pass()
    call perfd_begin("pass")
    call MPI_Sendrecv_replace(block, length, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 0, &
                              modulo(rank - 1, ranks), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call perfd_end("pass")
  end subroutine
end program
