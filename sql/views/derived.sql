-- Views over a whole run, with the columns of the reports that they are named for.

CREATE VIEW timing AS
SELECT name, "group", ranks, calls,
       excl_avg_s, max(excl_max_s - excl_avg_s, excl_avg_s - excl_min_s, 0.0) AS excl_maxdiff_s,
       excl_min_s, excl_max_s,
       incl_avg_s, max(incl_max_s - incl_avg_s, incl_avg_s - incl_min_s, 0.0) AS incl_maxdiff_s,
       incl_min_s, incl_max_s, bytes, estimated
FROM (
    SELECT name, "group", sum(ranks) AS ranks, sum(calls) AS calls, sum(bytes) AS bytes,
           total(excl_sum_s) / sum(ranks) AS excl_avg_s,
           min(excl_min_s) AS excl_min_s, max(excl_max_s) AS excl_max_s,
           total(incl_sum_s) / sum(ranks) AS incl_avg_s,
           min(incl_min_s) AS incl_min_s, max(incl_max_s) AS incl_max_s,
           max(estimated) AS estimated
    FROM merged_routine_sums GROUP BY name, "group"
);

CREATE VIEW rank_timing AS
SELECT rank, name, "group", 100 * incl_s / sum(own_s) OVER (PARTITION BY rank) AS percent,
       calls, subrs, excl_s, incl_s, incl_s / calls AS incl_per_call_s, bytes, estimated
FROM (
    SELECT rank, name, "group", sum(calls) AS calls, sum(subrs) AS subrs, sum(bytes) AS bytes,
           total(excl_s) AS excl_s, total(incl_s * outermost) AS incl_s,
           total(incl_s * (parent IS NULL AND thread = 0)) AS own_s, max(estimated) AS estimated
    FROM paths GROUP BY rank, name, "group"
);

CREATE VIEW thread_timing AS
SELECT rank, thread, name, "group",
       100 * incl_s / sum(own_s) OVER (PARTITION BY rank, thread) AS percent,
       calls, subrs, excl_s, incl_s, incl_s / calls AS incl_per_call_s, bytes, estimated
FROM (
    SELECT rank, thread, name, "group", sum(calls) AS calls, sum(subrs) AS subrs,
           sum(bytes) AS bytes, total(excl_s) AS excl_s, total(incl_s * outermost) AS incl_s,
           total(incl_s * (parent IS NULL)) AS own_s, max(estimated) AS estimated
    FROM paths GROUP BY rank, thread, name, "group"
);

CREATE VIEW mpi AS
SELECT name, site, sum(calls) AS calls, total(time_s) AS time_s, sum(bytes) AS bytes,
       max(estimated) AS estimated
FROM merged_mpi_sums GROUP BY name, site;

CREATE VIEW commmatrix AS
SELECT src, dst, sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
       max(max_bytes) AS max_bytes, total(bytes) / sum(messages) AS avg_bytes
FROM peers WHERE side = 'send' AND messages > 0 GROUP BY src, dst;
