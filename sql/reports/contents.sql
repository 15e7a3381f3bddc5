-- Whether the run has threads beside the main ones, and whether it timed code of its own.
SELECT max("group" = 'thread'), max("group" IN ('user', 'function', 'loop')) FROM rollup
