SELECT rank, path, thread, parent IS NULL, name, "group", outermost, calls, subrs, bytes,
       incl_s, excl_s
FROM paths ORDER BY rank, path
