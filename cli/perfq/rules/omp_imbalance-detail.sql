SELECT region, max(work_s) AS most_s, min(work_s) AS fewest_s
FROM (SELECT region, total(work_s) AS work_s, total(barrier_s) AS barrier_s
      FROM omp_threads WHERE rank = :rank GROUP BY region, omp_thread)
GROUP BY region ORDER BY total(barrier_s) DESC LIMIT 1
