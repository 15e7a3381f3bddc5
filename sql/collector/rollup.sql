-- Rebuilds each process's time by the role of its calls. CROSS JOIN keeps this to one pass over
-- `path`.
DELETE FROM process_total;

WITH parts AS MATERIALIZED (
    SELECT id, role, name GLOB 'MPI_Allgather*' OR name GLOB 'MPI_Gather*'
           OR name GLOB 'MPI_Scatter*' OR name GLOB 'MPI_Reduce_scatter*' AS moves_all_blocks
    FROM roles JOIN region USING (name, "group")
),
spent AS (
    SELECT process,
           total(excl_s) FILTER (WHERE role = 'init') AS init_s,
           total(excl_s) FILTER (WHERE role = 'finalize') AS finalize_s,
           total(excl_s) FILTER (WHERE role = 'message') AS message_s,
           total(bytes) FILTER (WHERE role = 'message') AS message_bytes,
           total(calls) FILTER (WHERE role = 'message') AS message_calls,
           total(excl_s) FILTER (WHERE role = 'collective') AS collective_s,
           total(1.0 * bytes * iif(moves_all_blocks, (SELECT world_size FROM node), 1))
               FILTER (WHERE role = 'collective') AS collective_bytes,
           total(calls) FILTER (WHERE role = 'collective') AS collectives,
           total(excl_s) FILTER (WHERE role = 'poll') AS poll_s,
           total(calls) FILTER (WHERE role = 'poll') AS polls,
           total(excl_s) FILTER (WHERE role = 'collective_file') AS collective_file_s,
           total(excl_s) FILTER (WHERE role = 'mpi_file') AS mpi_file_s,
           total(excl_s) FILTER (WHERE role = 'file' AND thread = 0) AS file_s
    FROM path CROSS JOIN parts ON parts.id = path.region GROUP BY process
),
-- Buckets up to 10 hold what is under 1 KiB. One-sided calls have no buckets.
sent AS (
    SELECT process, total(messages) AS messages, total(messages * is_small) AS small_messages
    FROM (SELECT size.process, messages, bucket <= 10 AS is_small
          FROM size CROSS JOIN path ON path.process = size.process AND path.id = size.path
          WHERE region IN (SELECT id FROM parts WHERE role = 'message')
          UNION ALL
          SELECT process, messages, bytes / 1024 < messages FROM peer WHERE way > 1)
    GROUP BY process
),
teams AS (
    SELECT path.process, max(member) + 1 AS omp_threads,
           total(incl_s * outermost) FILTER (WHERE thread = 0) AS omp_region_s,
           total(barrier_s) / count(DISTINCT thread) AS omp_barrier_s,
           total(lock_s) / count(DISTINCT thread) AS omp_lock_s
    FROM team_member
    CROSS JOIN path ON path.process = team_member.process AND path.id = team_member.path
    GROUP BY path.process
),
locks AS (
    SELECT path.process, count(DISTINCT thread) AS lock_threads,
           total(wait_s) / count(DISTINCT thread) AS lock_s
    FROM lock_wait CROSS JOIN path ON path.process = lock_wait.process AND path.id = lock_wait.path
    WHERE region IN (SELECT id FROM parts WHERE role = 'lock') GROUP BY path.process
)
INSERT INTO process_total
SELECT * FROM (SELECT id AS process FROM process)
LEFT JOIN spent USING (process) LEFT JOIN sent USING (process) LEFT JOIN teams USING (process)
LEFT JOIN locks USING (process);
