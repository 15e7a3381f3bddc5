perfd(3)

# NAME

perfd - time regions of a program

# SYNOPSIS

```
#include <perfd.h>

void perfd_begin(const char *name);
void perfd_end(const char *name);

perfd_handle perfd_handle_of(const char *name);
perfd_handle perfd_begin_scope(const char *name);
void perfd_begin_handle(perfd_handle handle);
void perfd_end_handle(perfd_handle handle);

double perfd_seconds(const char *name);

void perfd_trace_on(void);
void perfd_trace_off(void);

int perfd_add_counters(const char *list);
double perfd_count(const char *name, const char *event);
int perfd_event_code(const char *event, int *code);
int perfd_event_name(int code, char *event, int size);
```

Build with *pkg-config --cflags --libs perfd*, or link the CMake target
*perfd::perfd*.

# DESCRIPTION

*perfd_begin*() and *perfd_end*() enclose a region, whose calls and wall time
*perfq*(1) then shows. Regions nest and recurse, and belong to the thread that
begins them. MPI calls and instrumented functions appear beneath the region that
they are called in.

Names are compared by content, and copied. NULL and the empty name stand for
_(unnamed)_.

*perfd_end*() ends the innermost open call of the region. Regions that were
begun inside it and are still open end with it. An end without a begin is
ignored. Both faults are reported with the region's name, on standard error and
in every report.

*perfd_handle_of*() gives a handle, which spares the comparing of names. It is
valid in all threads for the life of the process, and a region that was begun by
handle may be ended by name. *perfd_begin_scope*() begins a region and returns
its handle.

*perfd_seconds*() is the wall time that the calling thread has spent in the
region so far, an open call included. It is 0 before the first begin, and
negative if the region is not being recorded.

The calls need no set-up, never fail and keep _errno_. They may be made from any
thread, and from a signal handler. The first one starts a thread of perfd's own.

# TRACES

In a run with *perfd-wrap --trace*, *perfd_trace_off*() stops the trace of all
of the process's threads, and *perfd_trace_on*() starts it again. They do not
nest. With *--trace=paused* the trace waits for the first *perfd_trace_on*().
The profile goes on regardless, and in a run without a trace they do nothing.

# COUNTERS

*perfd_add_counters*() has all threads count a list of events, metrics or groups
from now on, as *perfd-wrap -c* does. It returns -1, after a line on standard
error, if any of them cannot be counted. The others are.

*perfd_count*() is the calling thread's inclusive count of an event in the
region so far, or a metric of such counts. It is negative if that is not being
counted, or if the metric would divide by zero.

*perfd_event_code*() and *perfd_event_name*() convert between an event's name
and its code, which for a preset is PAPI's constant. They return -1 if there is
no such event, or if the name does not fit; *PERFD_EVENT_SIZE* bytes always do.

These four keep _errno_, but are not for signal handlers.

# C++

*perfd::scope* takes a name or a handle, and times the rest of its block,
however that is left. *PERFD_SCOPE*(_name_) declares one.

# FORTRAN

*use perfd* gives the subroutines *perfd_begin* and *perfd_end*, which take a
name or a *type(perfd_handle)*, and the functions *perfd_handle_of*,
*perfd_seconds* and the four for counters, of which *perfd_event_name* takes no
size. *perfd_trace_on* and *perfd_trace_off* are subroutines too. Trailing
blanks in a name do not count. Build with
*pkg-config perfd-fortran*, or link *perfd::fortran*.

# ENVIRONMENT

The program records with or without *perfd-wrap*(1), and reads the variables
that are described there. Without the wrapper, it prints the one line that names
its job, unless *PERFD_QUIET* is set to 1.

# LIMITS

A process has up to 100,000 names. Calls with further names fold into _(other)_,
and reports say how many.

# EXAMPLES

```
for (int step = 0; step < steps; step++) {
    perfd_begin("solve");
    solve();
    perfd_end("solve");
}
printf("solving took %.1f s\\n", perfd_seconds("solve"));
```

# SEE ALSO

*perfd-wrap*(1), *perfd-cc*(1), *perfq*(1)
