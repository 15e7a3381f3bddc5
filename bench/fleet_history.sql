-- Rows FIRST to FIRST + COUNT of a made-up history: a job every 90 s, from 1,000 users and of 500
-- programs, for an hour on 1, 1, 1, 2, 2, 4, 8 or 16 of 4,096 nodes. One node in 64 is slow.
INSERT INTO runs (user, job, run_key, began, id, version, program, state, start, updated,
                  elapsed_s, ranks, ranks_reported, nodes, run_s, mpi_s, imbalance_s,
                  load_balance, node_names, node_run_s, node_mpi_s, node_ratios, node_is_slow)
SELECT concat('user', toString(intHash32(number) % 1000)), toString(1000000 + number),
       hex(intHash64(number)), toInt64(number),
       bitShiftLeft(bitShiftRight((1600000000 + 90 * number) * 1000000, 38), 50)
           + bitShiftRight(intHash64(number), 14), toUInt64(1),
       concat('program', toString(intHash32(number + 1) % 500)), 'exited',
       toFloat64(1600000000 + 90 * number), toFloat64(1600003600 + 90 * number), 3600.0,
       toInt64(128 * size), toInt64(128 * size), toInt64(size),
       3500 + noise, 900 + noise, 300 + noise, 0.9 - noise / 1000,
       arrayMap(n -> concat('node', toString(n)), hosts),
       arrayMap(n -> 3500 + noise + n / 1e4, hosts), arrayMap(n -> 900 + noise + n / 1e3, hosts),
       arrayMap(n -> 1 + noise / 1e4 + n / 1e6, hosts), arrayMap(n -> n % 64 = 0, hosts)
FROM (
    SELECT number, intHash32(number + 2) / 1e8 AS noise,
           [1, 1, 1, 2, 2, 4, 8, 16][number % 8 + 1] AS size,
           arrayMap(n -> (intHash32(number + 3) + n) % 4096, range(size)) AS hosts
    FROM numbers(FIRST, COUNT)
)
