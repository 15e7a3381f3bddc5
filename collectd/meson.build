# What the collector and the site service have in common.
daemon_deps = [client_dep, protobuf_dep, libuv_dep]
daemon_dep = declare_dependency(
  link_with: static_library(
    'daemon',
    files('channel.c', 'daemon.c', 'listener.c'),
    dependencies: daemon_deps,
  ),
  dependencies: daemon_deps,
)

collector_deps = [daemon_dep, store_dep, trace_write_dep, libdw_dep, libelf_dep, demangle_dep, math_dep]
collector_dep = declare_dependency(
  link_with: static_library(
    'collector',
    files(
      'binary.c',
      'cadence.c',
      'collector.c',
      'counts.c',
      'elf_file.c',
      'faults.c',
      'figures.c',
      'headline.c',
      'hello.c',
      'live/activity.c',
      'live/tasks.c',
      'live/write.c',
      'node_file.c',
      'outdated.c',
      'pause.c',
      'process.c',
      'profile.c',
      'run.c',
      'salvage.c',
      'series/timeline.c',
      'series/write.c',
      'snapshot.c',
      'summary.c',
      'sampling/cfi.c',
      'sampling/function.c',
      'sampling/module.c',
      'sampling/plan.c',
      'sampling/ring.c',
      'sampling/sampler.c',
      'sampling/slots.c',
      'sampling/space.c',
      'sampling/stacks.c',
      'sampling/store.c',
      'sampling/target.c',
      'sampling/tending.c',
      'sampling/threads.c',
      'sampling/totals.c',
      'sampling/trace.c',
      'symbols.c',
      'times.c',
      'usage/threads.c',
      'usage/watch.c',
      'trace/lane.c',
      'trace/node_trace.c',
      'trace/save.c',
      'trace/tap.c',
      'trace/tracer.c',
      'write/counts.c',
      'write/files.c',
      'write/groups.c',
      'write/heap.c',
      'write/summary.c',
      'write/usage.c',
      'write/write.c',
      'write/writer.c',
    ),
    dependencies: collector_deps,
  ),
  dependencies: collector_deps,
)

executable(
  'perfd',
  files('main.c', 'private.c'),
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

subdir('service')
