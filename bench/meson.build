# The programs behind ./dev bench. None is installed.
instrumented = []
foreach way, flags : {'direct': ['-fno-plt'], 'plain': []}
  instrumented += static_library(
    'instrumented-' + way,
    'instrumented.c',
    c_args: ['-finstrument-functions', '-DSTEP=step_' + way, flags],
    include_directories: top,
  )
endforeach
executable(
  'probes',
  'probes.c',
  link_with: [instrumented, agent, gptl],
  dependencies: support_dep,
)

executable('counters', 'counters.c', link_with: agent, dependencies: events_dep)
shared_library(
  'papi-shim',
  '../tests/programs/papi_shim.c',
  c_args: '-DPAPI_ALONE',
  dependencies: dl_dep,
)

executable(
  'perfd-load',
  files('load/main.c', 'load/model.c', 'load/node.c', 'load/options.c', 'load/rank.c'),
  dependencies: [site_dep, protobuf_dep],
)

executable('short-jobs', 'short_jobs.c', dependencies: [client_dep, protobuf_dep])

executable('days', 'days.c', dependencies: collector_dep)
executable('publishes', 'publishes.c', dependencies: collector_dep)

executable('trace-load', 'trace_load.c', dependencies: [collector_dep, trace_dep])
executable('trace', 'trace.c', dependencies: trace_dep)

executable('heap', 'heap.c', dependencies: dependency('threads'))
executable('traced', 'traced.c', dependencies: [support_dep, math_dep])
executable('shares', 'shares.c')

bench_mpi_dep = dependency('ompi-c', required: get_option('openmpi'), include_type: 'system')
if not bench_mpi_dep.found()
  subdir_done()
endif

bench_floor = shared_library('floor', 'floor.c', dependencies: bench_mpi_dep)
executable('mix', 'mix.c', dependencies: [bench_mpi_dep, dl_dep], link_with: bench_floor)
executable('pingpong', 'pingpong.c', dependencies: [bench_mpi_dep, dl_dep])
executable('rare_waits', 'rare_waits.c', dependencies: bench_mpi_dep)
executable('brief', 'brief.c', dependencies: bench_mpi_dep)
