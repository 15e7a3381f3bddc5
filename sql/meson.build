embed_sql = [python, files('embed.py'), '@OUTPUT@', '@INPUT@']

store_sql = custom_target(
  input: files(
    'migrations/0001-initial.sql',
    'collector/rollup.sql',
  ),
  output: ['store_sql.c', 'store_sql.h'],
  command: embed_sql,
)

store_dep = declare_dependency(
  link_with: static_library(
    'store',
    files('db.c', 'layout.c', 'publish.c', 'schema.c', 'working.c'),
    store_sql,
    dependencies: [support_dep, sqlite_dep],
  ),
  sources: store_sql[1],
  dependencies: [support_dep, sqlite_dep],
)

subdir('read')
