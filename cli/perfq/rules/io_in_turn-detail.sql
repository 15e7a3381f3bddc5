-- The others are taken to spend as long in I/O libraries for each byte as this rank does.
SELECT iif(:wait_s / others_s BETWEEN :least_wait_ratio AND :most_wait_ratio,
           min(:wait_s, others_s), 0) AS seconds, others_s
FROM (SELECT :others_s + :library_s * :library_times AS others_s)
