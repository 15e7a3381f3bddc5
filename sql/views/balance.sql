-- Exclusive time across ranks or threads. One that never entered a routine spent 0 s in it.
--
-- To find the first that is absent, all have a place from 1, and those present are numbered again
-- in that order: the two numbers agree up to the first gap. A bare column beside a lone min() or
-- max() comes from the extreme row.

CREATE VIEW balance AS
WITH hosts AS MATERIALIZED (
    SELECT node, min(rank) AS rank, row_number() OVER (ORDER BY min(rank)) AS place
    FROM ranks WHERE node IN (SELECT node FROM rollup) GROUP BY node
),
sums AS (
    SELECT name, "group", sum(ranks) AS ranks, total(excl_sum_s) AS sum_s,
           max(excl_max_s) AS max_s, excl_max_rank AS max_rank, sum(estimated) > 0 AS estimated
    FROM rollup GROUP BY name, "group"
),
least AS (
    SELECT name, "group", min(excl_min_s) AS min_s, excl_min_rank AS min_rank
    FROM rollup GROUP BY name, "group"
),
gaps AS (
    SELECT name, "group", min(idle_rank) AS idle_rank, max((place = nth) * place) + 1 AS place
    FROM (
        SELECT name, "group", idle_rank, place,
               dense_rank() OVER (PARTITION BY name, "group" ORDER BY place) AS nth
        FROM rollup JOIN hosts USING (node)
    )
    GROUP BY name, "group"
),
spread AS (
    SELECT name, "group", ranks, max(everyone - ranks, 0) AS idle,
           sum_s / max(everyone, ranks) AS avg_s, min_s, min_rank, max_s, max_rank,
           coalesce(idle_rank, hosts.rank) AS idle_rank, estimated
    FROM sums JOIN least USING (name, "group") JOIN gaps USING (name, "group")
    LEFT JOIN hosts USING (place)
    JOIN (SELECT sum(ranks) AS everyone FROM rollup WHERE "group" = 'program')
)
SELECT name, "group", ranks, idle, avg_s, iif(idle, 0.0, min_s) AS min_s,
       iif(idle, idle_rank, min_rank) AS min_rank, max_s, max_rank,
       max(max_s - avg_s, 0.0) AS imbalance_s,
       100 * max(max_s - avg_s, 0.0) / max_s AS imbalance_percent, estimated
FROM spread;

-- Main threads have the first places. A routine that only they ran, or only the others, is compared
-- among those alone: otherwise all serial code would crowd out the uneven parallel code.
CREATE VIEW thread_balance AS
WITH threads AS MATERIALIZED (
    SELECT rank, thread, row_number() OVER (ORDER BY thread > 0, rank, thread) AS place
    FROM paths WHERE parent IS NULL GROUP BY rank, thread
),
times AS MATERIALIZED (
    SELECT name, "group", place, total(excl_s) AS excl_s, max(estimated) AS estimated,
           row_number() OVER (PARTITION BY name, "group" ORDER BY place) AS nth
    FROM paths JOIN threads USING (rank, thread) GROUP BY name, "group", place
),
sums AS (
    SELECT name, "group", count(*) AS threads, total(excl_s) AS sum_s, max(estimated) AS estimated,
           iif(min(place) > mains, mains, 0) AS skipped,
           iif(max(place) > mains, everyone, mains) AS last,
           iif(min(place) > mains, sum(place = nth + mains), sum(place = nth)) + 1 AS gap
    FROM times, (SELECT sum(thread = 0) AS mains, count(*) AS everyone FROM threads)
    GROUP BY name, "group"
),
least AS (SELECT name, "group", min(excl_s) AS min_s, place FROM times GROUP BY name, "group"),
most AS (SELECT name, "group", max(excl_s) AS max_s, place FROM times GROUP BY name, "group"),
spread AS (
    SELECT name, "group", threads, last - skipped - threads AS idle,
           sum_s / (last - skipped) AS avg_s, min_s, max_s, most.place AS max_place,
           iif(threads < last - skipped, skipped + gap, least.place) AS min_place, estimated
    FROM sums JOIN least USING (name, "group") JOIN most USING (name, "group")
)
SELECT name, "group", threads, idle, avg_s,
       iif(idle, 0.0, min_s) AS min_s, low.rank AS min_rank, low.thread AS min_thread,
       max_s, high.rank AS max_rank, high.thread AS max_thread,
       max(max_s - avg_s, 0.0) AS imbalance_s,
       100 * max(max_s - avg_s, 0.0) / max_s AS imbalance_percent, estimated
FROM spread
JOIN threads AS low ON low.place = min_place
JOIN threads AS high ON high.place = max_place;
