perfd-wrap(1)

# NAME

perfd-wrap - run a program and record where its time goes

# SYNOPSIS

*perfd-wrap* [_OPTION_]... [*--*] _PROGRAM_ [_ARG_]...

# DESCRIPTION

*perfd-wrap* replaces itself with _PROGRAM_, with perfd's agent preloaded. The
agent records MPI calls and messages, and *perfq*(1) shows them, during the run
or after it.

It works beneath *srun*, *mpirun* and *mpiexec.hydra*, in front of *mpirun* on
one node, in front of a shell script that starts the program, and alone.

Whatever fails in perfd, the program runs to its own end, and one line on
standard error says what is wrong.

If the site names monitors in *perfd.conf*(5), they are paused before the program
starts. Without the site service their hooks run as the user, and the resume is
not certain.

Inside a Slurm job without the site service, a program that leaves *SIGTERM* at
its default dies of it only once its results are published, within 5 seconds.

# OPTIONS

Each option has a variable. A flag comes before its variable, which comes before
the site's configuration.

*--store* _DIR_ (*PERFD_STORE*)
	Where results go. All nodes must see it. The default is the site's setting,
	else _$XDG_DATA_HOME/perfd_, else _~/.local/share/perfd_.

*--job* _ID_ (*PERFD_JOB*)
	The job's name, of up to 64 bytes. The default is the batch system's id for
	the job, else a short new one.

*-c*, *--counters* _LIST_ (*PERFD_COUNTERS*)
	Counts up to 25 events for each thread, region and call. The list has
	PAPI's events, metrics, and groups by name or number; *perfq events* shows
	them. Without it, *COUNTER1* to *COUNTER25* and *PAT_RT_HWPC* are read. An
	event that cannot be counted here is named, and the program runs without it.

*-g*, *--groups* _LIST_ (*PERFD_GROUPS*)
	Also traces the calls of these groups: *heap*, *io*, *stdio*, *sysio*,
	*math*, *system*, *omp*, *pthreads*, *shmem*, or *all*.

*--interval* _SECONDS_ (*PERFD_INTERVAL*)
	The time between two batches to the collector, from 0.01 to 86400. The
	default is 1.

*--sample* _HZ_|*auto* (*PERFD_SAMPLE*)
	Samples of each thread's call stack for each second of its CPU time, up to
	10000; 0 turns sampling off. The default is the site's setting, else *auto*:
	250 at first, falling to 20. The program gets no signal, unless a rate is
	given here and perf events are forbidden; a timer then sends *SIGURG*.

*--sample-on* _EVENT_[@_N_] (*PERFD_SAMPLE_ON*)
	Take a sample at every _N_ counts of a PAPI or kernel event, not by time.
	The default for _N_ suits the event. It goes through *PAPI_overflow*, and so
	*SIGRTMIN+2*, where PAPI knows the CPU. Either of these two flags overrules
	both variables.

*--throttle* *on*|*off* (*PERFD_THROTTLE*)
	Whether an MPI call, a traced call or an instrumented function that is made
	very often, for under a microsecond, is timed only on a sample. Calls, bytes
	and peers are still counted exactly, and reports mark the times as estimates.
	A long call among them is noticed, and all are then timed again. The default
	is *on*.

*--trace*[=*on*|*off*|*paused*] (*PERFD_TRACE*)
	Also record every entry, exit and message, in a compressed file for each
	node. With *paused*, the trace begins when the program calls
	*perfd_trace_on*(); see *perfd*(3). A traced process is not throttled.

*--trace-buffer* _SIZE_ (*PERFD_TRACE_BUFFER*)
	The most memory that a process's events take while they wait for the
	collector, from 256K to 4G; default 32M. Events that find no room are
	dropped and counted.

*--trace-limit* _SIZE_ (*PERFD_TRACE_LIMIT*)
	The size at which a node's trace stops growing, from 64K; default 1G. Later
	events are dropped and counted. The profile stays exact.

*--sync-collectives* (*PERFD_SYNC_COLLECTIVES*)
	Put a barrier before each blocking collective, and time it as, for example,
	*MPI_Allreduce(sync)*. That separates waiting for other ranks from the
	transfer. Every rank must be wrapped with this option, or the program hangs.

*--select* _FILE_ (*PERFD_SELECT*)
	Time only the instrumented functions and the regions that the lists of a
	selection file pick; see *perfd-cc*(1). MPI calls are always timed. At the
	end, rank 0 names the rules that matched nothing.

*--pause-only* (*PERFD_PAUSE_ONLY*)
	Pause the site's monitors while the program runs, and record nothing. This is
	for a program that calls PAPI itself.

*-q*, *--quiet* (*PERFD_QUIET*)
	Do not print the line that names the job.

*-h*, *--help*; *--version*
	Show the usage or the version.

# ENVIRONMENT

*PERFD_SUMMARY_COUNTERS*
	*off* leaves out the few counters that a job gets if it chooses none.

*PERFD_METRICS*
	A file with counter groups and metrics of your own; see *perfq*(1).

*PERFD_CONFIG*
	The site's configuration, in place of _SYSCONFDIR/perfd/perfd.conf_.

*PERFD_RUNTIME_DIR*
	A directory on the node's own storage. Sockets and working files go into
	_perfd-UID_ beneath it, unless the site service provides a directory. The
	default is _/tmp_.

*PERFD_HEAP_SKIP*
	With *-g heap*: functions, with commas between, whose allocations count for
	their callers.

*PERFD_NODE*
	The node's name. The default is Slurm's, else the host name.

# EXIT STATUS

The program's own. Before it starts: 125 for a wrong option, 126 if it cannot be
run, and 127 if it is not found.

# EXAMPLES

```
mpirun -n 4 perfd-wrap ./app input.dat
srun perfd-wrap --store /scratch/$USER/perfd ./app
perfd-wrap --job baseline mpirun -n 4 ./app
```

# SEE ALSO

*perfd-cc*(1), *perfq*(1), *perfd*(3), *perfd*(8)
