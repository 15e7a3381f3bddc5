embed_sql = [python, files('embed.py'), '@OUTPUT@', '@INPUT@']

store_sql = custom_target(
  input: files(
    'migrations/0001-initial.sql',
    'collector/digest.sql',
    'collector/rollup.sql',
    'collector/sample-rollup.sql',
  ),
  output: ['store_sql.c', 'store_sql.h'],
  command: embed_sql,
)

engine_sql = custom_target(
  input: files('engine/0001-initial.sql', 'engine/fleet-by-node.sql', 'engine/fleet.sql'),
  output: ['engine_sql.c', 'engine_sql.h'],
  command: embed_sql,
)

# Names in a store, for those who open no database.
layout_dep = declare_dependency(
  link_with: static_library('layout', 'alias.c', 'layout.c', 'marks.c', dependencies: support_dep),
  dependencies: support_dep,
)

db_deps = [layout_dep, sqlite_dep, math_dep]
db_dep = declare_dependency(
  link_with: static_library('db', 'db.c', 'schema.c', 'wide.c', store_sql, dependencies: db_deps),
  sources: store_sql[1],
  dependencies: db_deps,
)

blank_bytes = custom_target(
  output: 'blank_bytes.c',
  command: executable('make-blank', 'make_blank.c', dependencies: db_dep),
  capture: true,
)

store_dep = declare_dependency(
  link_with: static_library(
    'store',
    files('blank.c', 'points.c', 'publish.c', 'rollup.c', 'working.c'),
    blank_bytes,
    dependencies: db_dep,
  ),
  dependencies: db_dep,
)

subdir('find')
subdir('reports')
subdir('read')
subdir('trace')
subdir('trace/replay')
