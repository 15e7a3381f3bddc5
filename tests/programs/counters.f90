! Counters through GPTL's namelist and through perfd's module. The region touches 64 MiB, once.
program counters
  use gptl
  use perfd
  implicit none
  integer :: status, code
  integer(8) :: counts(2)
  real(8) :: flops, ratio
  character(len=40) :: name
  character, allocatable, volatile :: bytes(:)

  call gptlprocess_namelist('gptlnl', 10, status)
  if (status /= 0 .or. perfd_add_counters('PAPI_L1_DCM  ') /= 0) error stop 1
  if (gptlinitialize() /= 0) error stop 2
  allocate (bytes(64 * 1024 * 1024))
  status = gptlstart('fill')
  bytes(1::4096) = 'x'
  status = gptlstop('fill')
  if (gptlget_eventvalue('fill', 'PAPI_FP_OPS', 0, flops) /= 0 .or. flops < 8 * 32) error stop 3
  if (gptlget_eventvalue('fill', 'GPTL_CI', 0, ratio) /= 0 .or. ratio /= 0.5d0) error stop 4
  if (gptlquerycounters('fill', 0, counts) /= 0 .or. counts(2) /= 2 * counts(1)) error stop 5
  if (perfd_count('fill ', 'PAPI_L1_DCM ') /= flops / 8) error stop 6
  name = repeat('?', 40)
  if (perfd_event_code('PAPI_FP_OPS', code) /= 0) error stop 7
  if (gptlevent_code_to_name(code, name) /= 0) error stop 8
  if (name /= 'PAPI_FP_OPS') error stop 9
  if (perfd_event_name(code + 0, name(1:3)) /= -1) error stop 10
  if (gptlpr(0) /= 0) error stop 11
end program
