# The programs behind ./dev bench. None is installed.
executable(
  'probes',
  'probes.c',
  link_with: [
    static_library(
      'instrumented',
      'instrumented.c',
      c_args: '-finstrument-functions',
      include_directories: top,
    ),
    agent,
    gptl,
  ],
  dependencies: support_dep,
)

bench_mpi_dep = dependency('ompi-c', required: get_option('openmpi'), include_type: 'system')
if not bench_mpi_dep.found()
  subdir_done()
endif

bench_floor = shared_library('floor', 'floor.c', dependencies: bench_mpi_dep)
executable('mix', 'mix.c', dependencies: [bench_mpi_dep, dl_dep], link_with: bench_floor)
executable('brief', 'brief.c', dependencies: bench_mpi_dep)
