! Sets GPTL's options from the group &gptlnl in a file. What the group does not name stays as it
! is. outret is 0, or -1 if the file cannot be read as such a group.
!
! This is linked into the program, so that only Fortran programs need Fortran's run-time library.
subroutine gptlprocess_namelist(filename, unitno, outret)
  implicit none
  include 'gptl.inc'
  character(len=*), intent(in) :: filename
  integer, intent(in) :: unitno
  integer, intent(out) :: outret

  integer, parameter :: unset = -huge(0), most_bytes = 2**20
  character, parameter :: masked = '{'
  logical :: verbose, abort_on_error, onlyprint_rank0, sync_mpi, wall, cpu, overhead, percent
  logical :: dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage
  logical :: narrowprint, persec, multiplex
  integer :: depthlimit, maxthreads, tablesize, mem_growth
  character(len=64) :: print_method, utr
  character(len=256) :: eventlist(99)
  namelist /gptlnl/ verbose, abort_on_error, onlyprint_rank0, sync_mpi, wall, cpu, overhead, &
    percent, dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage, &
    narrowprint, persec, multiplex, depthlimit, maxthreads, tablesize, mem_growth, print_method, &
    utr, eventlist

  ! In the order of switches(). The first three decide how the others are reported.
  integer, parameter :: switch_options(*) = [GPTLverbose, GPTLabort_on_error, &
    GPTLonlyprint_rank0, GPTLsync_mpi, GPTLwall, GPTLcpu, GPTLoverhead, GPTLpercent, &
    GPTLdopr_preamble, GPTLdopr_threadsort, GPTLdopr_multparent, GPTLdopr_collision, &
    GPTLdopr_memusage, GPTLpersec]
  logical :: first_reading(size(switch_options))
  character(len=:), allocatable :: text

  outret = -1
  if (.not. load_file()) return
  ! A logical cannot be unset, so the switches that are named are those on which two readings agree.
  if (.not. read_group(.true.)) return
  first_reading = switches()
  if (.not. read_group(.false.)) return
  call set_switches(switches(), first_reading .eqv. switches())
  call set_numbers([GPTLdepthlimit, GPTLmaxthreads, GPTLtablesize, GPTLmem_growth], &
                   [depthlimit, maxthreads, tablesize, mem_growth])
  call set_words()
  call set_events()
  outret = 0

contains

  subroutine warn(message)
    character(len=*), intent(in) :: message
    external :: perfd_gptl_warn

    call perfd_gptl_warn(trim(filename) // ': ' // message)
  end subroutine

  ! Read straight from the file, a group fails if its last line has no end. From text, a missing
  ! group is no failure, unless the start of an endless one follows.
  logical function load_file()
    character(len=256) :: message
    integer(selected_int_kind(18)) :: bytes
    integer :: status

    open (unitno, file=filename, status='old', action='read', access='stream', iostat=status, &
          iomsg=message)
    if (status == 0) then
      inquire (unitno, size=bytes)
      if (bytes > most_bytes) then
        status = 1
        message = 'it is larger than 1 MiB, the limit for a namelist file'
      else
        allocate (character(len=max(int(bytes), 0)) :: text)
        read (unitno, iostat=status, iomsg=message) text
        text = text // new_line('') // '&gptlnl '
        call mask_odd_subscripts()
      end if
      close (unitno)
    end if
    load_file = status == 0
    if (.not. load_file) call warn(message)
  end function

  ! GNU Fortran's library crashes on a subscript with a line's end or a lone sign in it. Only plain
  ! ones keep their bracket, which in comments and other groups nobody misses.
  subroutine mask_odd_subscripts()
    integer :: i, last

    do i = 1, len(text)
      if (text(i:i) /= '(') cycle
      last = i + verify(text(i + 1:), '0123456789: ')
      if (text(last:last) /= ')') text(i:i) = masked
    end do
  end subroutine

  logical function read_group(otherwise)
    logical, intent(in) :: otherwise
    character(len=256) :: message
    integer :: status

    verbose = otherwise; abort_on_error = otherwise; onlyprint_rank0 = otherwise
    sync_mpi = otherwise; wall = otherwise; cpu = otherwise; overhead = otherwise
    percent = otherwise; dopr_preamble = otherwise; dopr_threadsort = otherwise
    dopr_multparent = otherwise; dopr_collision = otherwise; dopr_memusage = otherwise
    persec = otherwise
    depthlimit = unset; maxthreads = unset; tablesize = unset; mem_growth = unset
    print_method = ''; utr = ''; eventlist = ''
    read (text, gptlnl, iostat=status, iomsg=message)
    if (status < 0) message = 'there is no whole group from &gptlnl to /, with its words in quotes'
    read_group = status == 0
    if (status > 0 .and. index(message, 'eventlist' // masked) > 0) &
      message = 'a subscript of eventlist must be like (1) or (2:4), on one line'
    if (.not. read_group) call warn(message)
  end function

  function switches()
    logical :: switches(size(switch_options))

    switches = [verbose, abort_on_error, onlyprint_rank0, sync_mpi, wall, cpu, overhead, percent, &
                dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage, &
                persec]
  end function

  subroutine set_switches(values, named)
    logical, intent(in) :: values(:), named(:)

    call set_numbers(switch_options, merge(merge(1, 0, values), unset, named))
  end subroutine

  ! GPTLsetoption reports its own failures. -1 threads is how files say "the default".
  subroutine set_numbers(options, values)
    integer, intent(in) :: options(:), values(:)
    integer :: i, ignored

    do i = 1, size(options)
      if (values(i) == unset .or. (options(i) == GPTLmaxthreads .and. values(i) == -1)) cycle
      ignored = GPTLsetoption(options(i), values(i))
    end do
  end subroutine

  subroutine set_words()
    integer :: method, clock, ignored

    method = number_of('print_method', print_method, [character(len=16) :: 'first_parent', &
                       'last_parent', 'most_frequent', 'full_tree'])
    if (method > 0) ignored = GPTLsetoption(GPTLprint_method, method)
    clock = number_of('utr', utr, [character(len=16) :: 'gettimeofday', 'nanotime', &
                      'read_real_time', 'mpiwtime', 'clockgettime', 'papitime', 'placebo'])
    if (clock > 0) ignored = GPTLsetutr(clock)
  end subroutine

  ! The calls report their own failures.
  subroutine set_events()
    integer :: i, code, ignored

    do i = 1, size(eventlist)
      if (eventlist(i) == '') cycle
      if (GPTLevent_name_to_code(adjustl(eventlist(i)), code) == 0) ignored = GPTLsetoption(code, 1)
    end do
  end subroutine

  ! The place of a word, in any letter case, among words that are in the order of their constants.
  integer function number_of(key, word, words)
    character(len=*), intent(in) :: key, word, words(:)
    character(len=len(word)) :: lower
    integer :: i

    lower = adjustl(word)
    do i = 1, len(lower)
      if (lge(lower(i:i), 'A') .and. lle(lower(i:i), 'Z')) &
        lower(i:i) = achar(iachar(lower(i:i)) + iachar('a') - iachar('A'))
    end do
    number_of = findloc(words == lower, .true., dim=1)
    if (number_of == 0 .and. word /= '') &
      call warn(key // ' cannot be "' // trim(word) // '"; it is ignored')
  end function

end subroutine
