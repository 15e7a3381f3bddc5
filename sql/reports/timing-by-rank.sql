SELECT * FROM rank_timing ORDER BY rank, incl_s DESC, name
