-- Whether the run has threads beside the main ones, and whether it timed code of its own.
SELECT EXISTS (SELECT 1 FROM rollup WHERE "group" = 'thread'),
       EXISTS (SELECT 1 FROM rollup WHERE "group" IN ('user', 'function', 'loop'))
