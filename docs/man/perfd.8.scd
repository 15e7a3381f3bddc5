perfd(8)

# NAME

perfd - collect the profiles of a node's ranks, and pause the site's monitors

# SYNOPSIS

*perfd* _MODE_ [*--config* _FILE_]

# DESCRIPTION

A _collector_ stores what one user's ranks on a node record, publishes it for
*perfq*(1), and leaves when the ranks have gone. The first *perfd-wrap*(1) has
one started; nobody runs it by hand.

The _site service_ is optional, and runs as root. It starts collectors as their
users and outside their jobs, so that a killed job still has exact totals. It
pauses the site's monitors while a profiled job runs on the node. With
*metrics_file* in *perfd.conf*(5), it keeps the running jobs' figures and its own
health in a file for Prometheus's node_exporter.

# MODES

*--service*
	Run the site service in the foreground. It logs to standard error, and takes
	its socket from systemd if it is given one.

*--status*
	List the service's monitors, jobs and collectors. Users other than root see
	only their own jobs and collectors.

*--check-config* [_FILE_]
	Check the configuration, and name the first fault with its line.

*--job-start*, *--job-end* [*--start-service*]
	Tell the service of the job in *SLURM_JOB_ID* and *SLURM_JOB_UID*. With
	*--start-service*, start a service first if none runs; it then logs to
	_service.log_ in the state directory. perfd's prolog, epilog and plugin run
	these.

*--gc* [*--dry-run*]
	Run *perfq gc* on each user's store, as that user, with the site's
	*retention*.

*--push*
	Send the finished runs in each user's store to ClickHouse, as that user's.
	The _url_ and the credentials are in _engine.conf_ beside _perfd.conf_; see
	*perfq*(1). _perfd-push.timer_ does this each hour.

*-h*, *--help*; *--version*
	Show the usage or the version.

# SIGNALS

*SIGHUP*
	Reload the configuration. A faulty one is logged, and the old one stays.

*SIGTERM*, *SIGINT*
	Stop. Collectors go on. If a monitor is paused, the process *perfd-standby*
	resumes it when its jobs have ended, unless a new service takes over. The
	process *perfd-metrics* removes the metrics file. The same holds after a crash.

# EXIT STATUS

0 on success, 1 on a failure or a faulty configuration, and 2 for wrong usage.

# FILES

_SYSCONFDIR/perfd/perfd.conf_
	See *perfd.conf*(5). *--config* and *PERFD_CONFIG* name another.

_/run/perfd/perfd.sock_
	The service's socket.

_/var/lib/perfd/service_
	Which jobs run and which monitors are paused.

_/var/lib/perfd/users/perfd-UID_
	The sockets and working files of a user's collectors.

# SEE ALSO

*perfd.conf*(5), *perfd-wrap*(1), *perfq*(1)
