read_sql = custom_target(
  input: files(
    'node-facts.sql',
    'node-ranks.sql',
    'tables.sql',
    '../views/balance.sql',
    '../views/derived.sql',
    '../views/merged.sql',
    '../views/rollup-of-ranks.sql',
    '../views/series.sql',
  ),
  output: ['read_sql.c', 'read_sql.h'],
  command: embed_sql,
)

report_sql = custom_target(
  input: files(
    '../reports/balance-by-thread.sql',
    '../reports/balance.sql',
    '../reports/commmatrix-by-rank.sql',
    '../reports/commmatrix-total.sql',
    '../reports/commmatrix.sql',
    '../reports/contents.sql',
    '../reports/incomplete.sql',
    '../reports/jobs.sql',
    '../reports/mpi-sizes.sql',
    '../reports/mpi.sql',
    '../reports/overhead.sql',
    '../reports/paths.sql',
    '../reports/ranks.sql',
    '../reports/status.sql',
    '../reports/summary-ranks.sql',
    '../reports/summary-time.sql',
    '../reports/summary.sql',
    '../reports/timing-by-rank.sql',
    '../reports/timing-by-thread.sql',
    '../reports/timing.sql',
  ),
  output: ['report_sql.c', 'report_sql.h'],
  command: embed_sql,
)

store_read_dep = declare_dependency(
  link_with: static_library(
    'store-read',
    files(
      'copy.c',
      'functions.c',
      'job.c',
      'merge.c',
      'node.c',
      'rank_set.c',
      'run.c',
      'store.c',
      'texts.c',
      'unpack.c',
    ),
    read_sql,
    report_sql,
    dependencies: store_dep,
  ),
  sources: report_sql[1],
  dependencies: store_dep,
)
