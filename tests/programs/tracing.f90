! Only the second region is traced, if the trace starts paused.
program tracing
  use perfd
  implicit none
  call perfd_begin("before")
  call perfd_end("before")
  call perfd_trace_on()
  call perfd_begin("wanted")
  call perfd_end("wanted")
  call perfd_trace_off()
  call perfd_begin("after")
  call perfd_end("after")
end program
