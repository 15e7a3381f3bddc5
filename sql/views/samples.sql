-- Samples across a run's nodes. A weight is seconds of CPU time, or a count where `event` is set.

CREATE VIEW rank_samples AS SELECT * FROM merged_rank_samples WHERE selected(rank);

CREATE VIEW sample_rollup AS SELECT * FROM merged_sample_rollup;

CREATE VIEW function_samples AS SELECT * FROM merged_function_samples;

CREATE VIEW line_samples AS SELECT * FROM merged_line_samples;

CREATE VIEW stack_samples AS SELECT * FROM merged_stack_samples;
