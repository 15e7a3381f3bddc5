! Threads that compute, allocate, lock and write. The result does not depend on their order.
program team
    use omp_lib
    implicit none
    integer(omp_lock_kind) :: lock
    real(8) :: parts(60)
    integer :: i, done
    character(32) :: text

    done = 0
    call omp_init_lock(lock)
    !$omp parallel do num_threads(3) schedule(dynamic) private(text)
    do i = 1, size(parts)
        write (text, '(es24.16)') wave(i)
        read (text, *) parts(i)
        call omp_set_lock(lock)
        done = done + 1
        call omp_unset_lock(lock)
    end do
    print '(i0, 1x, z16)', done, sum(parts)
contains
    real(8) function wave(n)
        integer, intent(in) :: n
        real(8), allocatable :: values(:)
        integer :: j
        allocate (values(n))
        do j = 1, n
            values(j) = sin(real(j, 8))
        end do
        wave = sum(values)
    end function
end program
