-- How each rank's time divides, and from that the whole run's. The rules of findings start here.

CREATE VIEW roles AS SELECT DISTINCT * FROM merged_roles;

CREATE VIEW rank_usage AS SELECT * FROM merged_rank_usage WHERE selected(rank);

-- A rank that is done early waits in MPI_Finalize, so only the shortest of those is start-up.
--
-- The kernel does not say where a thread was when it was queued for a CPU. That time is shared out
-- by how much of each side, inside MPI and outside, neither samples nor sleep account for.
CREATE VIEW rank_split AS
WITH started AS MATERIALIZED (
    SELECT *, min(init_s + (SELECT min(finalize_s) FROM rank_usage), elapsed_s) AS startup_s
    FROM rank_usage WHERE elapsed_s IS NOT NULL
),
running AS MATERIALIZED (
    SELECT *, elapsed_s - startup_s AS run_s,
           max(coalesce(mpi_s, 0.0) - startup_s - collective_file_s - mpi_file_s, 0.0)
               AS communication_s,
           max(elapsed_s - max(coalesce(mpi_s, 0.0) - mpi_file_s, startup_s), 0.0) AS outside_s,
           -- The kernel's figures may cover less than the run, or MPI_Finalize as well.
           coalesce(min(queued_s * max((elapsed_s - startup_s) / watched_s, 1),
                        (elapsed_s - startup_s) * queued_s / (running_s + queued_s)), 0.0)
               AS all_queued_s,
           max(coalesce(watched_s - running_s - queued_s, 0.0), 0.0) AS asleep_s
    FROM started
),
gaps AS MATERIALIZED (
    SELECT *, min(file_s + mpi_file_s, outside_s) AS own_io_s,
           max(outside_s - coalesce(sampled_s / threads, 0) - asleep_s, 1e-6 * outside_s)
               AS outer_gap_s,
           max(run_s - outside_s - coalesce(sampled_mpi_s, 0), 1e-6 * (run_s - outside_s))
               AS inner_gap_s,
           -- Nodes publish at different moments, which must not look like imbalance.
           iif(state = 'running' AND run_s > 0, (SELECT max(run_s) FROM running) / run_s, 1)
               AS stretch
    FROM running
),
parts AS MATERIALIZED (
    SELECT *, min(coalesce(omp_barrier_s + omp_lock_s, 0.0), outside_s - own_io_s) AS omp_s,
           min(coalesce(all_queued_s * outer_gap_s / (outer_gap_s + inner_gap_s), 0.0), outside_s)
               AS queued_busy_s
    FROM gaps
)
SELECT rank, node, state, startup_s, run_s, outside_s - own_io_s - omp_s AS compute_s,
       communication_s AS mpi_s, omp_s, own_io_s + collective_file_s AS io_s,
       outside_s * stretch AS busy_s, (outside_s - queued_busy_s) * stretch AS work_s,
       queued_busy_s, all_queued_s - queued_busy_s AS queued_mpi_s, asleep_s, own_io_s,
       threads, cpus, cpu_s, sampled_s, read_bytes, write_bytes,
       message_s, message_bytes, message_calls, messages, small_messages,
       collective_s, collective_bytes, collectives, poll_s, polls,
       omp_threads, omp_region_s, omp_barrier_s, lock_threads, lock_s
FROM parts;

-- The efficiencies are those of the POP Centre of Excellence.
--
-- `imbalance_s` leaves out what comes only from some ranks being queued more than others.
CREATE VIEW run_split AS
WITH whole AS MATERIALIZED (
    SELECT count(*) AS ranks, count(DISTINCT node) AS nodes, max(run_s) AS run_s,
           avg(busy_s) AS avg_busy_s, max(busy_s) AS max_busy_s, avg(work_s) AS avg_work_s,
           min(total(queued_busy_s), 2 * max(queued_busy_s)) AS delay_busy_s,
           2 * max(queued_mpi_s) AS delay_mpi_s
    FROM rank_split
),
-- A bare column beside a lone min() or max() comes from the extreme row.
busiest AS (SELECT rank, max(work_s) AS work_s, busy_s FROM rank_split),
idlest AS (SELECT rank, min(work_s) FROM rank_split)
SELECT ranks, nodes, run_s, avg_busy_s, max_busy_s, avg_work_s,
       busiest.rank AS busiest_rank, idlest.rank AS idlest_rank,
       max(min(busy_s - avg_busy_s, coalesce((work_s - avg_work_s) * busy_s / work_s, 0.0)),
           0.0) AS imbalance_s,
       delay_busy_s, delay_mpi_s,
       min(avg_busy_s / run_s, 1.0) AS parallel, min(avg_busy_s / max_busy_s, 1.0) AS load_balance,
       min(max_busy_s / run_s, 1.0) AS communication
FROM whole, busiest, idlest;
