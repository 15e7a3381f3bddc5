SELECT * FROM thread_timing ORDER BY rank, thread, incl_s DESC, name
