SELECT * FROM balance ORDER BY imbalance_s DESC, name
