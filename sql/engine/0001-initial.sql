-- The engine's tables, on each server. Times are seconds, sizes are bytes, moments are seconds since
-- 1970, and NULL is "not measured". A statement ends with a semicolon at the end of a line, and does
-- no harm if it is run again. All of it must suit ClickHouse 18.16 and the current release.

CREATE TABLE IF NOT EXISTS migrations (number Int32) ENGINE = MergeTree ORDER BY number;

-- A run's row is written last, and names the one upload that holds the run. Read it with FINAL,
-- which leaves one row of a run that was pushed twice.
CREATE TABLE IF NOT EXISTS runs (
    user String,
    job String,
    run_key String,
    began Int64,          -- `start` in microseconds, as first pushed: a key may come round again
    id UInt64,            -- stands for those four; see history_id()
    version UInt64,       -- rises when a run is pushed again with more in it
    upload UInt64,        -- its upper half is the moment of the push
    alias String,         -- the job's second name, escaped as a file's name is, or ''
    program String,
    state String,
    start Float64,
    updated Float64,
    elapsed_s Nullable(Float64),
    ranks Int64,
    ranks_reported Int64,
    nodes Int64,
    -- What `perfq fleet` adds up; see cli/perfq/index/figures.h.
    run_s Nullable(Float64),
    mpi_s Nullable(Float64),
    imbalance_s Nullable(Float64),
    load_balance Nullable(Float64),
    -- In the arrays, "not measured" is NaN, which FINAL copies much faster than NULL.
    node_names Array(String),
    node_run_s Array(Float64),
    node_mpi_s Array(Float64),
    node_ratios Array(Float64),
    node_is_slow Array(UInt8),
    -- How many rows the upload has in each of the tables below.
    table_names Array(String),
    table_rows Array(Int64)
) ENGINE = ReplacingMergeTree(version) ORDER BY (user, job, run_key, began);

-- Written after a run's row, and to the next shard. One without that row shows that it was lost.
CREATE TABLE IF NOT EXISTS receipts (user String, job String, alias String, id UInt64)
ENGINE = ReplacingMergeTree ORDER BY (user, job, id);

-- Each of these has the rows of a table in the run's node files, with ranks and names beside its
-- ids, numbered by `ordinal`. `node_file` is even for a whole file. A lost node may have left a
-- digest, which has the next number and makes the whole file `outdated`. Rows whose upload is not in
-- `runs` belong to no run.

CREATE TABLE IF NOT EXISTS nodes (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    job String, run_key String, name String, mpi_library Nullable(String), world_size Int64,
    updated Float64, due Nullable(Float64), monitors Nullable(String),
    monitors_note Nullable(String)
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS ranks (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, node String, id Int32, token Int64, pid Int64, program String, command String,
    state String, start Float64, elapsed_s Nullable(Float64), mpi_s Nullable(Float64),
    max_rss_bytes Nullable(Int64), probe_s Nullable(Float64), timed_probe_s Nullable(Float64),
    untimed_probe_s Nullable(Float64), in_call Nullable(String), peer Nullable(Int64),
    tag Nullable(Int64), site Nullable(String), waiting_s Nullable(Float64), mpi_estimated UInt8
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS losses (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, process Int32, kind String, count Int64, description String
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS regions (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    id Int32, name String, `group` String
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS totals (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    name String, `group` String, region Int32, ranks Int64, calls Int64, bytes Int64,
    excl_sum_s Float64, excl_min_s Float64, excl_min_rank Int32, excl_max_s Float64,
    excl_max_rank Int32, incl_sum_s Float64, incl_min_s Float64, incl_max_s Float64,
    estimated UInt8, idle_rank Nullable(Int32)
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS paths (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, name String, `group` String, process Int32, id Int32, parent Nullable(Int32),
    thread Int32, region Int32, outermost UInt8, calls Int64, subrs Int64, incl_s Float64,
    excl_s Float64, bytes Int64, estimated UInt8
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS peers (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, process Int32, way UInt8, peer Int32, messages Int64, bytes Int64, min_bytes Int64,
    max_bytes Int64
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS events (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    id Int32, name String
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS rank_counts (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, name String, process Int32, event Int32, position Int32, value Nullable(Int64),
    estimated UInt8, note Nullable(String)
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS path_counts (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, name String, process Int32, path Int32, event Int32, incl Int64, excl Int64,
    estimated UInt8
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS samplings (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, id Int64, process Int32, serial Int64, event Nullable(String), by_signals UInt8,
    samples Int64, weight Int64, mpi_weight Int64, lost Int64, missed_threads Int64,
    note Nullable(String), user_s Nullable(Float64), kernel_s Nullable(Float64)
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS sample_totals (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    function String, object Nullable(String), event Nullable(String), ranks Int64, samples Int64,
    weight_sum Float64, weight_min Float64, weight_max Float64, incl_sum Float64, incl_min Float64,
    incl_max Float64
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS functions (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    id Int64, key Int64, name String, object Nullable(String), build_id Nullable(String),
    file Nullable(String), line Nullable(Int64)
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);

CREATE TABLE IF NOT EXISTS samples (
    user String, upload UInt64, node_file Int32, ordinal Int32, outdated UInt8,
    rank Int32, name String, sampling Int64, kind UInt8, id Int64, function Int64, in_mpi UInt8,
    samples Int64, weight Int64, inclusive Int64
) ENGINE = MergeTree PARTITION BY toYYYYMM(toDateTime(bitShiftRight(upload, 32)))
ORDER BY (user, upload, node_file, ordinal);
