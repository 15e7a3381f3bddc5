-- Gives each rank in a node's file the detail of a large program: 200 more call paths with their
-- message sizes, 26 peers, 256 sampled functions and stacks, and 19 series of 128 points. It takes
-- a temporary table `shapes` of packed chunks, numbered from 0 to 63.
CREATE TEMP TABLE n AS
WITH RECURSIVE n (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM n WHERE n < 255) SELECT n FROM n;

INSERT INTO region (id, name, "group")
SELECT 1000 + n, printf('solver::Multigrid<double, 3>::routine_%d', n), iif(n < 20, 'mpi', 'user')
FROM n WHERE n < 200;

INSERT INTO path (process, id, parent, thread, region, outermost, calls, subrs, incl_s, excl_s,
                  bytes)
SELECT id, 1000 + n, iif(n < 30, 1, 1020 + (n - 30) / 3), 0, 1000 + n, 1, 1000 * (n + 1), 0,
       0.5 / (n + 1), (1 + abs(random() % 1000) / 4000.0) / (n + 1) / 3, 1000000000000
FROM process, n WHERE n < 200;

INSERT INTO size SELECT id, 1000 + n / 4, 3 + n % 23, 1000000 FROM process, n WHERE n < 80;

INSERT OR REPLACE INTO peer
SELECT id, side.n,
       (rank + 4096 + (n.n % 3 - 1) + 16 * (n.n / 3 % 3 - 1) + 256 * (n.n / 9 - 1)) % 4096,
       100000000 + abs(random() % 1000000), 1000000000 * (1 + abs(random() % 1000)), 8, 65536
FROM process, n, n AS side WHERE n.n < 27 AND n.n != 13 AND side.n < 2;

INSERT INTO sampled_function (id, key, name, object)
SELECT n, n, printf('kernels::Stencil<27>::apply_%d', n), 'app' FROM n;

INSERT INTO sampling (id, process, serial, by_signals, samples, weight, mpi_weight, lost,
                      missed_threads)
SELECT id, id, id, 0, 25600, 256000000, 0, 0, 0 FROM process;

INSERT INTO sample
SELECT sampling.id, kind.n, n.n, iif(kind.n = 2 AND n.n > 0, (n.n - 1) / 2, NULL), n.n, 0,
       NULL, NULL, 100, 900000 + abs(random() % 200000), 1100000
FROM sampling, n, n AS kind WHERE kind.n IN (0, 2);

INSERT INTO series (id, process, image, source, key, name, kind, unit, is_level)
SELECT 100 * id + n + 100000, id, 0, 9, n, printf('event_%d', n), 'counter', 'count', 0
FROM process, n WHERE n < 19;

INSERT INTO series_chunk
SELECT series.id, n * 320000, 0, points
FROM series, n JOIN shapes ON shapes.id = (series.id + 7 * n) % 64 WHERE source = 9 AND n < 4;
