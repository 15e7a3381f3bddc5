-- Whether any rank has counted the CPU's cycles, and else why not.
WITH cycles AS NOT MATERIALIZED (
    SELECT value, note FROM event CROSS JOIN process_count ON event = event.id
    CROSS JOIN process ON process.id = process_count.process
    WHERE name = 'PAPI_TOT_CYC' AND selected(rank)
)
SELECT is_counted, iif(is_counted, NULL, (SELECT note FROM cycles WHERE note NOT NULL)) AS note
FROM (SELECT EXISTS (SELECT * FROM cycles WHERE value NOT NULL) AS is_counted LIMIT 1)
