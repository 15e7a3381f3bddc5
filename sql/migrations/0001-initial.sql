-- One file holds one run's ranks on one node. Tables are private; the views are the interface.
-- Times are seconds, sizes are bytes, moments are seconds since 1970, and NULL is "not measured".

-- A single row.
CREATE TABLE node (
    job TEXT NOT NULL,
    run_key TEXT NOT NULL,      -- also the name of the run's directory
    name TEXT NOT NULL,
    user TEXT NOT NULL,
    mpi_library TEXT,           -- NULL in a run without MPI
    world_size INTEGER NOT NULL,
    destination TEXT NOT NULL,  -- where this file is published
    updated REAL NOT NULL,
    due REAL,                   -- when the next state will be published; NULL if this is the last
    monitors TEXT CHECK (monitors IN ('paused', 'left running', 'not paused')),
    monitors_note TEXT          -- why they were not paused
);

CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    token INTEGER NOT NULL UNIQUE,  -- tells processes apart where pids would not
    rank INTEGER NOT NULL,
    pid INTEGER NOT NULL,
    program TEXT NOT NULL,
    command TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'exited', 'killed', 'ended', 'lost')),
    start REAL NOT NULL,
    elapsed_s REAL,
    mpi_s REAL,
    max_rss_bytes INTEGER,
    probe_s REAL,
    timed_probe_s REAL,
    untimed_probe_s REAL,
    -- The call that the process was last seen inside, if any.
    in_call TEXT,
    peer INTEGER,
    tag INTEGER,
    site TEXT,
    waiting_s REAL,
    mpi_estimated INTEGER NOT NULL DEFAULT 0  -- 1 if some of its MPI calls were not timed
);

-- Keys of wrapped shells and launchers that started this run, and so are not runs themselves.
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE region (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    "group" TEXT NOT NULL,
    UNIQUE (name, "group")
);

CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    object TEXT NOT NULL,
    build_id TEXT NOT NULL,
    address INTEGER NOT NULL,  -- the return address, as the object's own symbols number it
    function TEXT,
    file TEXT,
    line INTEGER,
    label TEXT NOT NULL,
    UNIQUE (object, build_id, address)
);

CREATE TABLE path (
    process INTEGER NOT NULL REFERENCES process,
    id INTEGER NOT NULL,
    parent INTEGER,              -- NULL for a thread's own row
    thread INTEGER NOT NULL,
    region INTEGER NOT NULL REFERENCES region,
    site INTEGER REFERENCES site,
    outermost INTEGER NOT NULL,  -- 0 beneath a path of the same region
    calls INTEGER NOT NULL,
    subrs INTEGER NOT NULL,
    incl_s REAL NOT NULL,
    excl_s REAL NOT NULL,
    min_s REAL,
    max_s REAL,
    bytes INTEGER NOT NULL,
    recurse INTEGER NOT NULL DEFAULT 0,    -- of the calls: those made while the path was open
    untimed INTEGER NOT NULL DEFAULT 0,    -- of the calls: those that throttling only counted
    estimated_s REAL NOT NULL DEFAULT 0,   -- of incl_s: what stands for those
    estimated INTEGER NOT NULL DEFAULT 0,  -- 1 if it has untimed calls, or a child has
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

-- Bucket 0 holds empty messages, and bucket b those from 2^(b-1) to 2^b - 1 bytes.
CREATE TABLE size (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    bucket INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (process, path, bucket)
) WITHOUT ROWID;

CREATE TABLE peer (
    process INTEGER NOT NULL REFERENCES process,
    way INTEGER NOT NULL,  -- enum peer_way of proto/arena.h
    peer INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    min_bytes INTEGER NOT NULL,
    max_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, way, peer)
) WITHOUT ROWID;

-- One metric of one process over time. sql/points.h has the units, and the form of the blobs.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    image INTEGER NOT NULL,            -- changes with exec
    source INTEGER NOT NULL,           -- with the key, how the collector knows it
    key INTEGER NOT NULL,
    name TEXT,
    region INTEGER REFERENCES region,  -- in place of a name
    kind TEXT NOT NULL,
    unit TEXT NOT NULL,
    is_level INTEGER NOT NULL,
    total INTEGER NOT NULL DEFAULT 0,  -- of all its points, unless it is a level
    start INTEGER NOT NULL DEFAULT 0,  -- of the points that fill no chunk yet
    recent BLOB,
    estimated INTEGER NOT NULL DEFAULT 0,  -- 1 if throttling has touched any of its points
    UNIQUE (process, source, key)
);

CREATE TABLE series_chunk (
    series INTEGER NOT NULL REFERENCES series,
    start INTEGER NOT NULL,
    coarseness INTEGER NOT NULL,
    points BLOB NOT NULL,
    PRIMARY KEY (series, start)
) WITHOUT ROWID;

-- A row for each process whose heap was recorded.
CREATE TABLE heap_mark (
    process INTEGER PRIMARY KEY REFERENCES process,
    peak_bytes INTEGER NOT NULL
);

CREATE TABLE allocation (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,        -- 0 before recording, and in threads that have no rows
    allocations INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    frees INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,  -- live when the process reached its mark
    live_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;

CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (name, kind)
);

CREATE TABLE file_use (
    process INTEGER NOT NULL REFERENCES process,
    file INTEGER NOT NULL REFERENCES file,
    opens INTEGER NOT NULL,
    reads INTEGER NOT NULL,
    read_bytes INTEGER NOT NULL,
    read_s REAL NOT NULL,
    writes INTEGER NOT NULL,
    write_bytes INTEGER NOT NULL,
    write_s REAL NOT NULL,
    other_calls INTEGER NOT NULL,  -- opens too
    other_s REAL NOT NULL,
    estimated INTEGER NOT NULL,
    PRIMARY KEY (process, file)
) WITHOUT ROWID;

-- A path that takes a lock or the like. Without `waits`, all of its time is taken for a wait.
CREATE TABLE lock_wait (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    waits INTEGER,
    wait_s REAL NOT NULL,
    max_wait_s REAL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;

-- A path that is one thread's part of a parallel region.
CREATE TABLE team_member (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    forked_from INTEGER,  -- the leading thread's path; NULL in that one
    member INTEGER NOT NULL,
    barrier_s REAL NOT NULL,
    lock_s REAL NOT NULL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;

CREATE TABLE loss (
    process INTEGER NOT NULL REFERENCES process,
    kind TEXT NOT NULL,
    description TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (process, kind, description)
) WITHOUT ROWID;

-- The events themselves are in the trace's own file.
CREATE TABLE traced_thread (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (process, thread)
) WITHOUT ROWID;

-- What a counter counts.
CREATE TABLE event (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- Over all threads. Each event that was wanted has a row, whether or not it could be counted.
CREATE TABLE process_count (
    process INTEGER NOT NULL REFERENCES process,
    event INTEGER NOT NULL REFERENCES event,
    position INTEGER NOT NULL,  -- in the list of events, from 0
    value INTEGER,
    estimated INTEGER NOT NULL,
    note TEXT,                  -- why the value is missing or estimated
    PRIMARY KEY (process, event)
) WITHOUT ROWID;

CREATE TABLE path_count (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    event INTEGER NOT NULL REFERENCES event,
    incl INTEGER NOT NULL,
    excl INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    PRIMARY KEY (process, path, event)
) WITHOUT ROWID;

-- Each region over this node's ranks, so that whole-job reports need not read `path`.
CREATE TABLE total (
    region INTEGER PRIMARY KEY REFERENCES region,
    ranks INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    excl_sum_s REAL NOT NULL,
    excl_min_s REAL NOT NULL,
    excl_min_rank INTEGER NOT NULL,
    excl_max_s REAL NOT NULL,
    excl_max_rank INTEGER NOT NULL,
    incl_sum_s REAL NOT NULL,
    incl_min_s REAL NOT NULL,
    incl_max_s REAL NOT NULL,
    estimated INTEGER NOT NULL,
    idle_rank INTEGER  -- one of the node's that never entered the region
);

-- Each process's calls by their role, so that findings need not read `path` either.
CREATE TABLE process_total (
    process INTEGER PRIMARY KEY REFERENCES process,
    init_s REAL, finalize_s REAL,
    message_s REAL, message_bytes INTEGER, message_calls INTEGER,
    collective_s REAL, collective_bytes INTEGER, collectives INTEGER,
    poll_s REAL, polls INTEGER,
    collective_file_s REAL, mpi_file_s REAL, file_s REAL,
    messages INTEGER, small_messages INTEGER,
    omp_threads INTEGER, omp_region_s REAL, omp_barrier_s REAL, omp_lock_s REAL,
    lock_threads INTEGER, lock_s REAL
);

-- What the kernel told of a process; see collectd/usage/watch.h.
CREATE TABLE process_usage (
    process INTEGER PRIMARY KEY REFERENCES process,
    groups TEXT,
    watched_s REAL, cpu_s REAL, running_s REAL, queued_s REAL,
    threads INTEGER, cpus TEXT,
    read_bytes INTEGER, write_bytes INTEGER,
    growth_bytes INTEGER, least_growth_bytes INTEGER, node_memory_bytes INTEGER
);

-- One collector's samples of one process. Weights are nanoseconds, or counts of the event.
CREATE TABLE sampling (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    serial INTEGER NOT NULL,
    event TEXT,                 -- NULL for time
    by_signals INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    mpi_weight INTEGER NOT NULL,
    lost INTEGER NOT NULL,
    missed_threads INTEGER NOT NULL,
    note TEXT,                  -- why the process, or some of it, was not sampled
    user_s REAL,                -- the process's CPU time so far, by the kernel's account
    kernel_s REAL,
    UNIQUE (process, serial)
);

CREATE TABLE sampled_function (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,  -- a hash of the texts
    name TEXT NOT NULL,
    object TEXT,                  -- NULL where the name stands for no code, as (other) does
    build_id TEXT,
    file TEXT,
    line INTEGER
);

CREATE TABLE sampled_file (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

-- Each sample is in one row of each kind: 0 its function, 1 its line, 2 its call stack.
CREATE TABLE sample (
    sampling INTEGER NOT NULL REFERENCES sampling,
    kind INTEGER NOT NULL,
    id INTEGER NOT NULL,
    parent INTEGER,              -- of a stack: its caller's id, which is lower
    function INTEGER NOT NULL REFERENCES sampled_function,
    in_mpi INTEGER NOT NULL,
    file INTEGER REFERENCES sampled_file,
    line INTEGER,
    samples INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    inclusive INTEGER NOT NULL,  -- of a function: the weight with that of its callees
    PRIMARY KEY (sampling, kind, id)
) WITHOUT ROWID;

-- The heaviest functions outside MPI over this node's ranks, with times in seconds.
CREATE TABLE sample_total (
    function TEXT NOT NULL,
    object TEXT,
    event TEXT,
    ranks INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    weight_sum REAL NOT NULL,
    weight_min REAL NOT NULL,
    weight_max REAL NOT NULL,
    incl_sum REAL NOT NULL,
    incl_min REAL NOT NULL,
    incl_max REAL NOT NULL
);

-- What a process was doing when it was last seen. Shares and rates are of the seconds before that.
CREATE TABLE activity (
    process INTEGER PRIMARY KEY REFERENCES process,
    seen REAL NOT NULL,
    mpi_share REAL,
    cpu_share REAL,
    messages_per_s REAL,
    bytes_per_s REAL,
    rss_bytes INTEGER,
    has_finalized INTEGER NOT NULL,
    has_exchanges INTEGER NOT NULL,  -- whether `exchange` has all of its peers
    open_receives INTEGER NOT NULL,  -- non-blocking ones, at most
    other_threads INTEGER NOT NULL,  -- that may call MPI, and have not so far
    is_stopped INTEGER NOT NULL,
    asleep TEXT,                     -- in this function of the kernel
    sampled TEXT                     -- the place of its latest samples outside MPI
);

-- The main thread, and each other that has called MPI.
CREATE TABLE thread_state (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    call TEXT,               -- NULL outside MPI
    polls INTEGER NOT NULL,  -- it repeats the call
    site TEXT,               -- of the call, or else of the region
    region TEXT,             -- the innermost open one
    for_s REAL NOT NULL,
    PRIMARY KEY (process, thread)
) WITHOUT ROWID;

CREATE TABLE awaited (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- enum awaited_kind of proto/awaited.h
    peer INTEGER,
    tag INTEGER,
    comm INTEGER,
    ordinal INTEGER,
    PRIMARY KEY (process, thread, position)
) WITHOUT ROWID;

-- A process's communicators, windows and files, and its collective calls on each.
CREATE TABLE comm_state (
    process INTEGER NOT NULL REFERENCES process,
    comm INTEGER NOT NULL,
    size INTEGER NOT NULL,
    begun INTEGER NOT NULL,
    history TEXT NOT NULL,  -- the latest calls' names, the last first
    root INTEGER,           -- of the last
    PRIMARY KEY (process, comm)
) WITHOUT ROWID;

-- The part of `peer` that a digest has, for a process that stands still.
CREATE TABLE exchange (
    process INTEGER NOT NULL REFERENCES process,
    peer INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    sent_bytes REAL NOT NULL,
    received INTEGER NOT NULL,
    received_bytes REAL NOT NULL,
    PRIMARY KEY (process, peer)
) WITHOUT ROWID;

-- A digest has rows in these views only.

CREATE VIEW nodes AS
SELECT job, run_key, name AS node, user, mpi_library, world_size, updated, due,
       monitors, monitors_note
FROM node;

CREATE VIEW launchers AS SELECT run_key FROM launcher;

CREATE VIEW ranks AS
SELECT rank, node.name AS node, pid, program, command, state, start, elapsed_s, mpi_s,
       max_rss_bytes, in_call, peer, tag, site, waiting_s, probe_s, timed_probe_s, untimed_probe_s,
       mpi_estimated AS estimated
FROM process, node;

CREATE VIEW losses AS
SELECT rank, kind, count, description FROM loss JOIN process ON process.id = loss.process;

CREATE VIEW trace_threads AS
SELECT rank, thread, stored, dropped, bytes
FROM traced_thread JOIN process ON process.id = traced_thread.process;

CREATE VIEW rank_counts AS
SELECT rank, event.name AS event, position, value, estimated, note
FROM process_count
JOIN process ON process.id = process_count.process
JOIN event ON event.id = process_count.event;

CREATE VIEW rollup AS
SELECT node.name AS node, region.name, "group", ranks, calls, bytes,
       excl_sum_s, excl_min_s, excl_min_rank, excl_max_s, excl_max_rank,
       incl_sum_s, incl_min_s, incl_max_s, estimated, idle_rank
FROM total JOIN region ON region.id = total.region, node;

CREATE VIEW rank_samples AS
SELECT rank, event, max(by_signals) AS by_signals, sum(samples) AS samples,
       total(weight) * iif(event IS NULL, 1e-9, 1) AS weight,
       total(mpi_weight) * iif(event IS NULL, 1e-9, 1) AS mpi_weight,
       max(user_s) AS user_s, max(kernel_s) AS kernel_s, sum(lost) AS lost,
       max(missed_threads) AS missed_threads, max(note) AS note
FROM sampling JOIN process ON process.id = sampling.process GROUP BY process.id, event;

CREATE VIEW sample_rollup AS SELECT node.name AS node, sample_total.* FROM sample_total, node;

-- What a routine is for. A collective that does not block counts as a message, like its MPI_Wait.
CREATE VIEW roles AS
SELECT name, "group", CASE
    WHEN "group" IN ('sysio', 'stdio') THEN 'file'
    WHEN "group" IN ('pthreads', 'omp') THEN CASE
        WHEN name GLOB 'omp *:*' THEN NULL
        WHEN name GLOB '*lock*' AND name NOT GLOB '*_cond_*' AND name NOT GLOB '*join*'
            AND name NOT GLOB 'sem_*' OR name IN ('omp critical', 'omp atomic') THEN 'lock' END
    WHEN "group" NOT IN ('mpi', 'shmem') THEN NULL
    WHEN name IN ('MPI_Init', 'MPI_Init_thread', 'MPI_Session_init', 'shmem_init',
                  'shmem_init_thread', 'start_pes') THEN 'init'
    WHEN name IN ('MPI_Finalize', 'MPI_Session_finalize', 'shmem_finalize') THEN 'finalize'
    WHEN name GLOB 'MPI_File_*' THEN
        iif((name GLOB '*read*' OR name GLOB '*write*') AND name NOT GLOB '*_all*'
                AND name NOT GLOB '*_ordered*', 'mpi_file', 'collective_file')
    WHEN name GLOB 'MPI_Test*' OR name GLOB 'shmem*_test*'
        OR name IN ('MPI_Iprobe', 'MPI_Improbe', 'MPI_Request_get_status', 'MPI_Parrived',
                    'MPI_Win_test') THEN 'poll'
    WHEN name GLOB '*_init*' OR name GLOB 'MPI_Reduce_local*' OR name GLOB 'MPI_Alloc_*'
        THEN 'message'
    WHEN name GLOB 'MPI_All*' OR name GLOB 'MPI_Barrier*' OR name GLOB 'MPI_Bcast*'
        OR name GLOB 'MPI_Reduce*' OR name GLOB 'MPI_Gather*' OR name GLOB 'MPI_Sca*'
        OR name GLOB 'MPI_Exscan*' OR name GLOB 'MPI_Neighbor_*' OR name GLOB 'MPI_Comm_split*'
        OR name GLOB 'MPI_Comm_dup*' OR name GLOB 'MPI_*_create*' OR name = 'MPI_Win_fence'
        OR name GLOB 'shmem_barrier*' OR name GLOB 'shmem_sync*' OR name GLOB 'shmem*_to_all'
        OR name GLOB 'shmem_broadcast*' OR name GLOB 'shmem_*collect*'
        OR name GLOB 'shmem_alltoall*' THEN 'collective'
    ELSE 'message' END AS role
FROM region WHERE role IS NOT NULL;

CREATE VIEW rank_usage AS
SELECT rank, node.name AS node, state, elapsed_s, mpi_s, max_rss_bytes,
       groups, watched_s, cpu_s, running_s, queued_s, threads, cpus, read_bytes, write_bytes,
       growth_bytes, least_growth_bytes, node_memory_bytes, sampled_s, sampled_mpi_s,
       ifnull(init_s, 0.0) AS init_s, ifnull(finalize_s, 0.0) AS finalize_s,
       ifnull(message_s, 0.0) AS message_s, ifnull(message_bytes, 0) AS message_bytes,
       ifnull(message_calls, 0) AS message_calls, ifnull(messages, 0) AS messages,
       ifnull(small_messages, 0) AS small_messages, ifnull(collective_s, 0.0) AS collective_s,
       ifnull(collective_bytes, 0) AS collective_bytes, ifnull(collectives, 0) AS collectives,
       ifnull(poll_s, 0.0) AS poll_s, ifnull(polls, 0) AS polls,
       ifnull(collective_file_s, 0.0) AS collective_file_s, ifnull(mpi_file_s, 0.0) AS mpi_file_s,
       ifnull(file_s, 0.0) AS file_s,
       omp_threads, omp_region_s, omp_barrier_s, omp_lock_s, lock_threads, lock_s
FROM node, process
LEFT JOIN process_usage ON process_usage.process = process.id
LEFT JOIN process_total ON process_total.process = process.id
LEFT JOIN (SELECT process, total(weight - mpi_weight) / 1e9 AS sampled_s,
                  total(mpi_weight) / 1e9 AS sampled_mpi_s
           FROM sampling WHERE event IS NULL AND (samples > 0 OR note IS NULL) GROUP BY process)
    AS sampled ON sampled.process = process.id;

-- These need the whole file.

CREATE VIEW function_samples AS
SELECT rank, event, name AS function, object, build_id, code.file, code.line, in_mpi,
       sum(sample.samples) AS samples, total(sample.weight) * iif(event IS NULL, 1e-9, 1) AS weight,
       total(inclusive) * iif(event IS NULL, 1e-9, 1) AS incl_weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 0
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function
GROUP BY rank, process.id, event, code.id, in_mpi;

CREATE VIEW line_samples AS
SELECT rank, event, name AS function, object, build_id, sampled_file.path AS file, sample.line,
       in_mpi, sum(sample.samples) AS samples,
       total(sample.weight) * iif(event IS NULL, 1e-9, 1) AS weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 1
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function
LEFT JOIN sampled_file ON sampled_file.id = sample.file
GROUP BY rank, process.id, event, code.id, in_mpi, sample.file, sample.line;

CREATE VIEW stack_samples AS
SELECT rank, event, sampling.id << 32 | sample.id AS stack, sampling.id << 32 | parent AS parent,
       name AS function, object, in_mpi, sample.samples,
       sample.weight * iif(event IS NULL, 1e-9, 1.0) AS weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 2
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function;

CREATE VIEW paths AS
SELECT rank, thread, path.id AS path, parent, region.name, "group", site.label AS site,
       site.function, site.file, site.line, site.object, outermost,
       calls, subrs, incl_s, excl_s, min_s, max_s, bytes, recurse, untimed, estimated_s, estimated,
       forked_from
FROM path
JOIN process ON process.id = path.process
JOIN region ON region.id = path.region
LEFT JOIN team_member ON team_member.process = path.process AND team_member.path = path.id
LEFT JOIN site ON site.id = path.site;

CREATE VIEW path_counts AS
SELECT rank, thread, path.id AS path, event.name AS event, incl, excl, path_count.estimated
FROM path_count
JOIN process ON process.id = path_count.process
JOIN path ON path.process = path_count.process AND path.id = path_count.path
JOIN event ON event.id = path_count.event;

CREATE VIEW packed_series AS
SELECT rank, coalesce(series.name, region.name) AS metric, kind, unit, is_level, chunk.start, points,
       series.estimated
FROM (SELECT series, start, points FROM series_chunk
      UNION ALL SELECT id, start, recent FROM series WHERE length(recent) > 0) AS chunk
JOIN series ON series.id = chunk.series
JOIN process ON process.id = series.process
LEFT JOIN region ON region.id = series.region;

-- What a library allocates inside a traced call has that call's path.
CREATE VIEW heap_sites AS
SELECT rank, path.id AS path, region.name,
       CASE WHEN path.id IS NULL THEN '(libraries: start-up and threads)'
            WHEN "group" = 'other' THEN '(other)'
            WHEN "group" = 'heap' THEN site.label
            ELSE '(inside ' || region.name || ')' END AS site,
       allocations, allocation.bytes, frees, peak_bytes, live_bytes AS leaked_bytes
FROM allocation
JOIN process ON process.id = allocation.process
LEFT JOIN path ON path.process = allocation.process AND path.id = allocation.path
LEFT JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;

CREATE VIEW rank_heap AS
SELECT rank, coalesce(sum(allocations), 0) AS allocations, coalesce(sum(bytes), 0) AS bytes,
       heap_mark.peak_bytes, coalesce(sum(live_bytes), 0) AS leaked_bytes,
       coalesce(sum(allocations - frees), 0) AS leaked_blocks
FROM heap_mark
JOIN process ON process.id = heap_mark.process
LEFT JOIN allocation USING (process)
GROUP BY heap_mark.process;

CREATE VIEW files AS
SELECT rank, file.name AS file, kind, opens, reads, read_bytes, read_s, writes, write_bytes,
       write_s, other_calls, other_s, read_s + write_s + other_s AS time_s, estimated
FROM file_use
JOIN process ON process.id = file_use.process
JOIN file ON file.id = file_use.file;

CREATE VIEW lock_waits AS
SELECT rank, thread, path.id AS path, region.name, "group", site.label AS site, calls, waits,
       wait_s, max_wait_s, waits IS NULL AND untimed > 0 AS estimated
FROM lock_wait
JOIN process ON process.id = lock_wait.process
JOIN path ON path.process = lock_wait.process AND path.id = lock_wait.path
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;

CREATE VIEW omp_threads AS
SELECT rank, thread, member AS omp_thread, path.id AS path,
       substr(region.name, instr(region.name, ': ') + 2) AS region, site.file, site.line, calls,
       incl_s AS time_s, max(incl_s - barrier_s - lock_s, 0.0) AS work_s, barrier_s, lock_s
FROM team_member
JOIN process ON process.id = team_member.process
JOIN path ON path.process = team_member.process AND path.id = team_member.path
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;

CREATE VIEW sizes AS
SELECT rank, region.name, site.label AS site,
       CASE bucket WHEN 0 THEN 0 ELSE 1 << (bucket - 1) END AS min_bytes,
       CASE WHEN bucket < 41 THEN (1 << bucket) - 1 END AS max_bytes,
       messages
FROM size
JOIN process ON process.id = size.process
JOIN path ON path.process = size.process AND path.id = size.path
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;

CREATE VIEW peers AS
SELECT CASE WHEN way = 0 THEN 'send' WHEN way = 1 THEN 'recv' WHEN way < 5 THEN 'rma' ELSE 'shmem'
       END AS side,
       iif(way = 1, peer.peer, rank) AS src, iif(way = 1, rank, peer.peer) AS dst,
       messages, bytes, min_bytes, max_bytes,
       CASE WHEN way IN (2, 5) THEN 'put' WHEN way IN (3, 6) THEN 'get' WHEN way > 1 THEN 'atomic'
       END AS operation
FROM peer JOIN process ON process.id = peer.process;
