SELECT *, min_rank || '.' || min_thread AS min_on, max_rank || '.' || max_thread AS max_on
FROM thread_balance ORDER BY round(imbalance_s, 9) DESC, name
