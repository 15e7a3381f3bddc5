-- Nanoseconds. A call that a path makes of itself has no time of its own.
SELECT name, "group", 1e9 * incl_s / (calls - recurse), calls - recurse
FROM paths WHERE calls > recurse AND "group" NOT IN ('program', 'thread', 'other')
