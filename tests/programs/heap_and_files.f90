! Threads allocate, and then each writes a file of its own.
module work
  implicit none
  real(8), allocatable :: kept(:)
contains
  subroutine scratch(total)
    real(8), intent(inout) :: total
    real(8), allocatable :: values(:)
    integer :: round
    do round = 1, 10
      allocate(values(1000))
      values = round
      total = total + sum(values)
      deallocate(values)
    end do
  end subroutine

  subroutine keep()
    allocate(kept(500))
    kept = 1
  end subroutine

  subroutine intrinsic_result(total)
    real(8), intent(inout) :: total
    total = total + sum(pack(kept, kept > 0))
  end subroutine

  subroutine save(number)
    integer, intent(in) :: number
    real(8) :: values(100)
    integer :: unit
    values = number
    open(newunit=unit, file='part' // achar(48 + number), access='stream', form='unformatted')
    write(unit) values
    close(unit)
  end subroutine
end module

program threaded
  use work
  implicit none
  real(8) :: total
  integer :: part, unit
  character(10) :: word
  total = 0
  !$omp parallel do num_threads(3) reduction(+:total)
  do part = 1, 3
    call scratch(total)
    call save(part)
  end do
  call keep()
  call intrinsic_result(total)
  open(newunit=unit, file='text')
  write(unit, '(a)') 'ten chars.'
  close(unit)
  open(newunit=unit, file='text', action='read')
  read(unit, '(a)') word
  close(unit)
  print '(f8.1, 1x, a)', total, word
end program
