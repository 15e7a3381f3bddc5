perfd.conf(5)

# NAME

perfd.conf - a site's settings for perfd

# DESCRIPTION

*perfd*(8), *perfd-wrap*(1) and *perfq*(1) read _SYSCONFDIR/perfd/perfd.conf_,
or the file that *PERFD_CONFIG* names. All users must be able to read it.
*perfd --check-config* checks it. *perfq*(1) describes _counters.ini_, which adds
the site's counter groups and metrics, and goes in the same directory.

It is an INI file in UTF-8, with lines of up to 8,191 bytes. Keys and section
names take any letter case. A comment starts with *#* or *;* at the start of a
line or after a blank, outside quotes. Quotes around a whole value are dropped.

The service refuses a file with a fault. The other commands name the fault, and
go on with the sound lines of *[service]*.

A _TIME_ is a number with *s*, *m*, *h*, *d* or *w*, or a number of seconds.

A _PATH_ is absolute, and in it *%%* is a percent sign. In *store* and
*runtime_dir*, *%u* is the user's name, *%U* the user's id and *%h* the home
directory. In *socket*, *state_dir* and *metrics_file*, *%n* is the node's name.

# [service]

*store* = _PATH_
	Where results go, unless the user says otherwise. Each user makes their own
	part of it, so the directory above *%u* needs mode 1777, or a directory for
	each user. One that belongs to another user is refused.

*runtime_dir* = _PATH_
	The default for *PERFD_RUNTIME_DIR*, which jobs use when there is no service.

*interval* = _TIME_
	The default for *PERFD_INTERVAL*.

*sample* = _HZ_|*auto*
	The default for *PERFD_SAMPLE*; 0 turns sampling off. Unlike a user's own rate,
	it never makes perfd send the program a signal. Default: auto.

*retention* = _TIME_|*none*
	*perfd --gc* removes runs that are older. It needs its unit, and *m* is
	refused as unclear. Default: none.

*summary_counters* = *on*|*off*
	The default for *PERFD_SUMMARY_COUNTERS*. Turn it off if monitors that are not
	paused for every job need all of the CPU's counters.

*pause_for* = *all*|*chosen*|*counters*|*none*
	Which profiled jobs pause the monitors. *counters* are those that use
	*--pause-only*, or set *PERFD_COUNTERS*, *COUNTER1* or *PAT_RT_HWPC*.
	*chosen*, the default, adds those that the user chose to profile. *all* adds
	those that are profiled by the site's default.

*may_pause* = _USER_, *@*_GROUP_, ...
	Who may pause them, by name or number. Names are looked up when the file is
	loaded, and groups are those of the job's process. Default: everybody.

*max_pause* = _TIME_|*none*
	How long after its first pause a job stops counting. Default: none.

*between_steps* = _TIME_
	How long a job that the batch system has announced keeps its pause while no
	profiled program of it runs. Default: 60s.

*max_connections* = _NUMBER_
	For each user: open connections to the service, and also profiled processes
	that it follows. Default: 2048.

*max_collectors* = _NUMBER_
	For each user; a job needs one. Default: 64.

*max_rate* = _NUMBER_
	For each user but root: new connections a second, of which ten seconds' worth
	may come at once. A profiled process makes one or two. Default: 2000.

*collector_memory* = _SIZE_|*none*
	What one collector may allocate, such as 512M. Default: 2G.

*metrics_file* = _PATH_|*none*
	A file for node_exporter's textfile collector, in which the service keeps the
	running jobs' figures and its own health, as OpenMetrics. Its name ends in
	_.prom_, and its directory must exist. It has mode 644, and is removed when the
	service ends. _admin.md_ in perfd's documentation lists the metrics.
	Default: none.

*metrics_interval* = _TIME_
	How often the collectors are asked for those figures, from 0.1s to 1h.
	Default: 10s.

*socket* = _PATH_
	The service's socket. Under systemd it must be that of _perfd.socket_.
	Default: _/run/perfd/perfd.sock_.

*state_dir* = _PATH_
	On the node's own storage. Default: _/var/lib/perfd_.

A reload applies all keys but the last two.

# [monitor "NAME"]

One section for each monitor, up to 256. The name has up to 32 letters, digits,
blanks or any of \_-+.@. A monitor has both commands, or a unit.

*pause* = _COMMAND_, *resume* = _COMMAND_
	A program and its arguments. No shell sees them: blanks part the words,
	quotes and backslashes keep them together, and nothing else is special. The
	path of a program without arguments needs no quotes.

	A hook runs in _/_ with *PERFD_MONITOR* and *PERFD_NODE* set to the monitor's
	and the node's name, and has failed unless it exits with 0. *resume* also runs
	after a *pause* that failed and after a reboot, so it must do no harm to a
	monitor that is running.

*unit* = _UNIT_
	A systemd unit to stop and start. One that was inactive or had failed is not
	started.

*timeout* = _TIME_
	After this a hook's process group is killed. Default: 10s.

# EXAMPLE

```
[service]
store = /scratch/perfd/%u
max_pause = 12h

[monitor "dcdb"]
pause = /opt/dcdb/bin/perfstop.sh
resume = /opt/dcdb/bin/perfstart.sh
```

# SEE ALSO

*perfd*(8), *perfd-wrap*(1)
