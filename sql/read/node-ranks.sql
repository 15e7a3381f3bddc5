-- One node file's ranks. If the node's next state is long overdue, its running ranks are lost.
SELECT rank, (SELECT name FROM node) AS node, pid, program, command,
       iif(state = 'running'
               AND (SELECT due + 30 < (julianday('now') - 2440587.5) * 86400 FROM node), 'lost',
           state) AS state,
       start, elapsed_s, mpi_s, max_rss_bytes, in_call, peer, tag, site, waiting_s,
       probe_s, timed_probe_s, untimed_probe_s, mpi_estimated AS estimated,
       (SELECT updated FROM node) AS updated
FROM process
