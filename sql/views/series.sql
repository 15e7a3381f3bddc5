-- Each rank's metrics over time. A point is for the duration that ends at its time.

CREATE VIEW series AS
SELECT end_s AS time_s, rank, metric,
       iif(unit = 's', value / 1e6, value) AS value, duration_s,
       CASE WHEN is_level THEN value WHEN unit = 's' THEN peak / 1e6 ELSE peak END AS peak,
       kind, unit, is_level, estimated
FROM packed_series AS packed CROSS JOIN unpack_points(packed.start, packed.points);
