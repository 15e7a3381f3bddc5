-- Whether the run has threads beside the main ones, code of its own, a heap, and I/O.
SELECT max("group" = 'thread'), max("group" IN ('user', 'function', 'loop')),
       max("group" = 'heap'), max("group" IN ('sysio', 'stdio'))
FROM merged_routine_sums
