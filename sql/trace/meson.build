trace_deps = [layout_dep, proto_dep, dependency('libzstd', version: '>= 1.4')]

# The format, and what writes it.
trace_write_dep = declare_dependency(
  link_with: static_library(
    'trace-write',
    files('file.c', 'format.c', 'packer.c'),
    dependencies: trace_deps,
  ),
  dependencies: trace_deps,
)

trace_dep = declare_dependency(
  link_with: static_library(
    'trace',
    files('composer.c', 'cursor.c', 'definitions.c', 'index.c', 'node_clock.c'),
    dependencies: [trace_write_dep, store_read_dep],
  ),
  dependencies: [trace_write_dep, store_read_dep],
)
