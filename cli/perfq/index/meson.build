index_sources = files('figures.c', 'record.c', 'store_walk.c')
