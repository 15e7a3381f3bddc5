-- A path's number is higher than its parent's, and follows the order of first calls.
SELECT rank, thread, path, parent, name, "group", site, outermost,
       calls, recurse, bytes, excl_s, incl_s, min_s, max_s, estimated, forked_from
FROM paths ORDER BY rank, path
