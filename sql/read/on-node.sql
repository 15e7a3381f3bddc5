-- Makes a node's file look like a merged run of that one node: only selected ranks are in its views.
CREATE TEMP VIEW ranks AS SELECT * FROM main.ranks WHERE selected(rank);
CREATE TEMP VIEW rank_samples AS SELECT * FROM main.rank_samples WHERE selected(rank);
CREATE TEMP VIEW paths AS SELECT * FROM main.paths WHERE selected(rank);
CREATE TEMP VIEW packed_series AS SELECT * FROM main.packed_series WHERE selected(rank);
CREATE TEMP VIEW function_samples AS SELECT * FROM main.function_samples WHERE selected(rank);
CREATE TEMP VIEW stack_samples AS SELECT * FROM main.stack_samples WHERE selected(rank);
CREATE TEMP VIEW files AS SELECT * FROM main.files WHERE selected(rank);
CREATE TEMP VIEW lock_waits AS SELECT * FROM main.lock_waits WHERE selected(rank);
CREATE TEMP VIEW omp_threads AS SELECT * FROM main.omp_threads WHERE selected(rank);
