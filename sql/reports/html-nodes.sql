-- The whole run, whichever ranks are selected.
SELECT rank, min(node) AS node FROM merged_ranks GROUP BY rank
