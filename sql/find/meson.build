find_sources = files('index_file.c', 'job.c', 'latest.c', 'run.c', 'shortlist.c', 'store.c', 'survey.c')
