collector_deps = [client_dep, store_dep, protobuf_dep, libuv_dep, libdw_dep, demangle_dep, math_dep]
collector_dep = declare_dependency(
  link_with: static_library(
    'collector',
    files(
      'binary.c',
      'cadence.c',
      'channel.c',
      'collector.c',
      'faults.c',
      'hello.c',
      'node_file.c',
      'process.c',
      'profile.c',
      'record.c',
      'run.c',
      'salvage.c',
      'symbols.c',
      'times.c',
      'writer.c',
    ),
    dependencies: collector_deps,
  ),
  dependencies: collector_deps,
)

executable(
  'perfd',
  files('daemon.c', 'main.c', 'private.c'),
  dependencies: collector_dep,
  install: true,
)

executable(
  'perfd-sieve',
  'sieve.c',
  dependencies: [collector_dep, select_dep],
  install: true,
  install_dir: libdir / 'perfd',
)
