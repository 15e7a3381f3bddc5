perfq(1)

# NAME

perfq - report on runs that perfd recorded

# SYNOPSIS

*perfq* [_REPORT_] [_OPTION_]...

*perfq sql* [_OPTION_]... _QUERY_

*perfq diff* [_OPTION_]... _A_ [_B_]

# DESCRIPTION

*perfq* shows what *perfd-wrap*(1) recorded, during the job or after it.

Without *--job* it shows *PERFD_JOB*, else the batch job that it runs in, else
the latest job. Of a job's runs it shows the latest from inside the job and the
longest from outside, and names the others on standard error.

Missing, running, killed and lost ranks, unreadable files and whatever could not
be measured are warnings on standard error. The report has the rest.

A table that cannot have every rank has those that stand out, and says so.
*--limit all*, CSV and JSON have every row. A report that takes over a second
draws a progress bar, if standard error is a terminal.

# REPORTS

*summary*
	Where the time went and what to fix, on one screen. This is the default. It
	has the split into compute, MPI, OpenMP and I/O, the POP efficiencies, the
	top functions, and findings, ranked by the seconds at stake. Each finding has
	its evidence, its place in the code and a command that shows more.

*jobs* [*--user* _NAME_] [*--program* _NAME_] [*--since* _WHEN_] [*--until* _WHEN_]
	The jobs in the store and their runs, newest first. A _NAME_ may have shell
	wildcards. _WHEN_ is compared with a run's start, and is a date (2024-05-31,
	2024-05-31T14:00, today, yesterday) or an age (90s, 30min, 12h, 7d, 2w, 1y).

*ranks*
	Each rank's node, state, time and memory, and the call that it is in.

*top* [*--by* *rank*|*node*] [*--once*|*--iterations* _N_|*all*] [*--interval* _SECONDS_]
	Follows a running job until it ends: each rank's share of time in MPI, CPU,
	memory, messages and current call; or if the ranks do not fit, each node's, and
	the ranks that stand out. On a terminal it is one screen, which *q* leaves.
	Elsewhere, and with *--once* or *--iterations*, it prints plain frames. CSV
	and JSON have one frame unless *--iterations* asks for more.

*stuck* [*--by* *rank*|*thread*]
	For a running or killed job: the call that each rank is in, with its peer, tag,
	call site and time so far. It names cycles of waiting, the ranks that a
	collective is missing, and what those are doing. The table groups ranks that
	are alike.

*timing* [*--by* *rank*|*thread*] [*--metric* _EVENT_|*--sampled*]
	Calls, exclusive time and inclusive time of each routine: the average over
	the ranks that called it, with the largest distance of a rank from that
	average. *--by* gives each rank's or thread's own profile, with TAU's columns.
	*--metric* puts a counter or a derived metric in place of time, in columns of
	the same names.
	A table also has the heavier sampled functions, marked ~. *--sampled* gives all
	of them, in CSV and JSON too.

*hotspots* [*--lines*] [*--inside-mpi*|*--outside-mpi*]
	The functions, or source lines, that samples fell in, with their share of the
	CPU time or of the sampled event. A function without a symbol is shown as its
	object and offset.

*calltree* [*--tree* _METHOD_|*--names-only*] [*--depth* _N_] [*--sites*]
	Calls, recursive calls, wallclock time and the longest and shortest call of
	each call path, summed over ranks and threads. A star marks a routine with
	several parents. _METHOD_ is *full_tree*, the default, or one that shows each
	routine once: *most_frequent*, *first_parent* or *last_parent*.
	*--names-only* gives the hierarchy alone, with (+) for a repeat. *--sites*
	keeps call sites apart. *--sort* orders siblings, and *--limit* keeps the
	rows with most time. After *perfd-wrap -c*, each event and metric has a column,
	and each event a rate.

*callers* [_ROUTINE_] [*--sites*]
	The same paths, grouped by routine. _ROUTINE_ may have shell wildcards.

*balance* [*--by* *rank*|*thread*]
	For each routine, the ranks or threads with the least and the most exclusive
	time, and how far the most is above the average. One that never entered the
	routine counts with no time. A run of one rank is compared by thread.

*mpi* [*--sizes*]
	MPI calls by call site, or each call's histogram of message sizes.

*omp* [*--by thread*]
	OpenMP's parallel regions, with work, waits and imbalance. It needs
	*perfd-wrap -g omp*.

*locks* [*--by thread*]
	The time waited for locks, by call site. It needs *perfd-wrap -g pthreads*,
	*omp* or *shmem*.

*commmatrix* [*--kind* *p2p*|*rma*|*shmem*] [*--side* *send*|*recv*] [*--grid*|*--pairs*|*--by* *rank*|*node*]
	Point-to-point messages and bytes between ranks, as the senders or the
	receivers counted them; or with *--kind*, one-sided traffic from origin to
	target. *--grid*, a table's default, has senders down,
	receivers across, and totals; it becomes a shaded map if it is too wide.
	*--metric* *bytes*|*messages* chooses one grid. *--pairs*, the default in CSV
	and JSON, lists each pair with its shortest, longest and average message.
	*--by rank* gives the same for each rank. *--by node* gives what each node
	sends, and the share of it that leaves the node; CSV, JSON and *--pairs* then
	list each pair of nodes.

*heap* [*--by rank*]
	For a run with *perfd-wrap -g heap*: each call site's allocations, bytes, bytes
	live at the rank's peak and bytes leaked at exit. *--by rank* gives each
	rank's totals and high-water mark.

*io* [*--by rank*]
	For a run with *perfd-wrap -g io*: each file's opens, reads, writes, bytes,
	time, bandwidth, typical size, and the ranks that shared it.

*trace* [*--from* _TIME_] [*--until* _TIME_]
	The events of a run with *perfd-wrap --trace*, in the order of time: entries,
	exits, messages, collectives, counts and gaps.

*series* [*--metric* _LIST_] [*--from* _TIME_] [*--until* _TIME_]
	Time in MPI, messages, bytes, CPU time, memory, counters and the heaviest
	routines over time, drawn with their spread over the ranks. *--metric* gives a
	chart of each. CSV and JSON list the points.

*counters* [*--by* *rank*|*thread*]
	Inclusive counts and derived metrics, for the whole program as (total) and,
	after *perfd-wrap -c*, for each routine. Counts are summed over ranks, and a
	metric is worked out from the sums of the ranks that have all of its events.
	CSV and JSON have a row for each value, with a _note_ on why it is missing,
	partial or estimated.

*diff* _A_ [_B_] [*--fail-above* _N_%] [*--sampled*]
	Each routine's exclusive time on the average rank of two runs, largest change
	first. They are named as for *--job*, and _B_ has the same default.

*fleet* [*--by* *program*|*user*|*node*|*day*|*week*|*month*]
	Across the finished runs: jobs, node hours, the share in MPI, the load balance,
	and the hours lost to MPI and imbalance. *--by node* adds how often each node
	was slow. It takes the filters of *jobs*. Where the site has a store for each
	user, it reads all that the caller may; *--store* can have such a path, with %u.

*sql* _QUERY_
	One read-only SQLite statement over all of the run's nodes.
	*perfq sql --help* lists the views.

*html* [*-o* _FILE_] [*--from* _TIME_] [*--until* _TIME_]
	One web page that works offline: findings, profile, flame graph, balance,
	matrix, series, histograms, and the timeline of a traced run. A large trace
	is coarsened; *--rank*, *--from* and *--until* bring back every call. The
	default is standard output, unless that is a terminal.

*waits* [*--kind* _KIND_] [*--by site*|*cause*|*rank*] [*--from* _TIME_] [*--until* _TIME_]
	From a trace: the time that each rank waited for another, with the late rank
	and its call site. _KIND_ is *late_sender*, *late_receiver* or *collective*.
	*--by* sums over ranks, over those who waited, or over all but the rank.

*export* *--to otf2*|*perfetto* [*--from* _TIME_] [*--until* _TIME_] *-o* _PATH_
	The trace, on one clock for all nodes: as _PATH_/traces.otf2 for Vampir and
	Scalasca, or as one file for Perfetto. A _PATH_ that ends in *.otf2* names
	the archive itself, and one in *.json* gets Chrome's JSON format. In a
	directory, only an earlier export is replaced.

*export* *--to folded* [*--sampled*] [*-o* _PATH_]
	Each call path with its exclusive microseconds, for flame-graph tools. The
	default is standard output. If only MPI was timed, sampled stacks divide the
	program's own time. *--sampled* gives those stacks alone.

*events* [_LIST_]
	Counter groups, metrics and events, and whether each works on this node.
	_LIST_ is as for *perfd-wrap -c*, and shows what that would count. A word with
	shell wildcards is a pattern, which also finds the CPU's native events.

*doctor* [_PROGRAM_]
	Tries the installation, the configuration, the store, the runtime directory,
	the daemons, the MPI library (that of _PROGRAM_, if it is given), the clock,
	counters and sampling on this node, and says how to mend what fails. A
	warning means that jobs are recorded with less than could be.

*gc* *--older-than* _AGE_ [*--dry-run*]
	Removes the runs that last published longer ago than _AGE_, such as 90d, and
	your stale files in this node's runtime directory, and lists them. Running
	runs and files that perfd did not write stay, and no link is followed.
	*--dry-run* removes nothing.

*push* [*--job* _ID_ | *--all*] [*--again*] [*--user* _NAME_]
	Sends a job's finished runs, or all in the store, to ClickHouse. A run that
	is there already is left alone unless *--again* is given, and a push that is
	cut short leaves no part of a run.
	With *--user*, root reads the store as _NAME_, and the runs become
	that user's whatever their files say.

*push --init* [*--cluster* _NAME_|*none*] [*--user* _NAME_]
	Makes the engine's tables, or brings them up to date: on all servers of the
	cluster that the server is in, if there is one. *--engine* may list the URL
	of each, parted by commas. *--user* adds a database that shows only that
	user's runs.

*push --prune* [*--older-than* _AGE_]
	Has the engine remove the rows of killed and replaced pushes that began
	longer ago than _AGE_, by default 7d.

*push --forget-lost*
	Gives up the runs that a shard has lost. Until then, or until they are pushed
	again, a report that could mean them fails.

# OPTIONS

*--job* _ID_[._RUN_]
	The job, and which of its runs. Runs are numbered from 1 by their start.

*--store* _DIR_
	Where results are.

*--engine* _URL_
	A ClickHouse server, such as http://host:8123. *push* sends there, and
	*jobs*, *timing*, *commmatrix*, *counters*, *diff* and *fleet* read there in
	place of the store. *--user* then chooses among users with the same job id.

*--credentials* _FILE_
	An INI file with _user_, _password_, _url_, _database_, _ca_file_ and
	_timeout_ under [engine]. The default is
	_$XDG_CONFIG_HOME/perfd/engine.conf_.

*--format* *table*|*csv*|*json*
	A table is rounded and fits the terminal. CSV follows RFC 4180. JSON is one
	object with _rows_ and _run_. In both, times are seconds, sizes are bytes,
	and a value that was not measured is empty or null.

*--rank* _LIST_
	Only these ranks, such as 0,4-7. Sums and averages then cover only them.

*--sort* _COLUMN_[*:asc*|*:desc*]
	By default, quantities sort downwards, and names and ranks upwards.

*--limit* _N_|*all*
	At most _N_ rows. By default only a table has a limit.

*--columns* _LIST_
	These columns in this order, by their names in CSV.

*--from* _TIME_, *--until* _TIME_
	A window, such as 0.25, 15min or 2h: in a series from each rank's start, and in
	a trace from its first event. Except in *export*, *--to* is the same as
	*--until*.

*-o*, *--output* _PATH_
	Where *html* and *export* write; *-* is standard output.

*--overhead*
	Also say, on standard error, what perfd's own probes cost each rank. JSON has
	it as _overhead_ in _run_.

*-O* _WORD_
	A report by CrayPat's name: *profile* for *timing*, *calltree* or *ct*,
	*callers* or *ca*, *load_balance* or *lb* for *balance*, and *mpi*. *ct+src*
	and *ca+src* add *--sites*; *profile_pe.th* and *load_imbalance_thread* add
	*--by thread*. *heap* and *heap_leaks* are *heap*, and *read_stats* and
	*write_stats* are *io*.

*-h*, *--help*
	Help with examples; after a report's name, that report's.

*--version*
	The version.

# GROUPS AND METRICS

They are defined by _PREFIX/share/perfd/counters.ini_, then by _counters.ini_
beside the site's _perfd.conf_, then by the file that *PERFD_METRICS* names. An
entry replaces an earlier one of the same name. A file with a fault is left out,
with a message that names the line.

```
[group memory]
number = 100
meaning = What the program touches
events = perf::MAJOR-FAULTS
metrics = TOUCHED_MBPS IPC

[metric TOUCHED_MBPS]
meaning = MB of fresh memory per second
formula = 4096 * {perf::PAGE-FAULTS} / seconds / 1e6

[events]
event = UOPS_RETIRED:ALL Micro-operations that ran to their end
```

A formula has + - \* / and parentheses, numbers, events and *seconds*. A native
event goes in braces. It takes up to 1,000 bytes, 25 events and 32 levels. A
metric may have four, of which the first whose events exist is used.

# ENVIRONMENT

*PERFD_JOB*, *PERFD_STORE*
	Defaults for *--job* and *--store*. Without the second, the store is the
	site's setting, else _$XDG_DATA_HOME/perfd_.

*PERFD_ENGINE*, *PERFD_CREDENTIALS*
	Defaults for *--engine* and *--credentials*. A report with *--store* reads
	the store.

*PERFD_METRICS*
	A file with counter groups and metrics of your own.

*PERFD_RULES*
	A folder of rules for findings. It is read after _share/perfd/rules_, and
	after _rules_ beside the site's _perfd.conf_. A file changes the rule of its
	name, or adds one.

*PERFD_CONFIG*, *PERFD_RUNTIME_DIR*
	As for *perfd-wrap*(1).

*XDG_CACHE_HOME*
	Its _perfd_ has the indexes of large stores, which may be removed at any time.
	The default is _~/.cache_.

*COLUMNS*
	The width of tables. Without it, a table in a pipe is not cut.

*NO_COLOR*
	Turns colour off.

*TMPDIR*
	Where a large run's data is merged. The default is _/var/tmp_.

# EXIT STATUS

*0*
	The report was printed, perhaps with warnings.

*1*
	There is no such job, nothing can be read, the output cannot be written,
	the engine or a shard fails, *push* could not send a run,
	*gc* could not remove something, or *doctor* found a fault.

*2*
	Wrong usage.

*3*
	Under *--fail-above*, _B_ took too long, or either run is incomplete.

# EXAMPLES

Record a run, and see where its time went:

```
mpirun -n 4 perfd-wrap ./app
perfq
```

The ten heaviest pairs of an earlier job, for a script:

```
perfq commmatrix --job 1234 --sort bytes --limit 10 --format csv
```

# SEE ALSO

*perfd-wrap*(1). In perfd's source, _docs/reports.md_ defines each column and
_docs/views.md_ each view.
