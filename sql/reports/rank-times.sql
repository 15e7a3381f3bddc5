SELECT rank, sum(elapsed_s) FROM ranks GROUP BY rank ORDER BY rank
