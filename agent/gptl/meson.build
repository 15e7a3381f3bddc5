gptl_entries = custom_target(
  input: ['fortran.txt', 'gptl.h'],
  output: ['entries.h', 'entries.c', 'gptl.inc', 'gptl.f90'],
  command: [python, '-B', files('generate.py'), '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: [false, false, module_dir, module_dir],
)
install_headers('gptl.h', 'gptlmpi.h', 'gptlmpi.inc', install_dir: module_dir)

gptl = shared_library(
  'perfd-gptl',
  files(
    'binding.c',
    'columns.c',
    'counters.c',
    'crew.c',
    'faults.c',
    'figures.c',
    'fortran.c',
    'life.c',
    'listed.c',
    'options.c',
    'outline.c',
    'own_calls.c',
    'queries.c',
    'ranks.c',
    'report.c',
    'running.c',
    'settings.c',
    'sheet.c',
    'spread.c',
    'summary.c',
    'symbols.c',
    'threads.c',
    'ticks.c',
    'timers.c',
    'usage.c',
  ),
  next_source,
  gptl_entries[0],
  gptl_entries[1],
  c_args: agent_args,
  link_with: agent,
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,now', '-Wl,-z,nodelete'],
  dependencies: [agent_deps, math_dep, libdw_dep.partial_dependency(compile_args: true)],
  override_options: agent_options,
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)

if has_fortran
  custom_target(
    input: gptl_entries[3],
    output: ['gptl.mod', 'gptl-module.o'],
    command: compile_module,
    install: true,
    install_dir: [module_dir, false],
  )
  static_library(
    'perfd-gptl-namelist',
    'namelist.f90',
    gptl_entries[2],
    fortran_args: fortran.get_supported_arguments('-Wno-unused-parameter'),
    pic: true,
    install: true,
  )
endif

configure_file(
  input: 'perfd-gptl.pc.in',
  output: 'perfd-gptl.pc',
  configuration: package_facts + {
    'libraries': has_fortran ? '-lperfd-gptl-namelist -lperfd-gptl' : '-lperfd-gptl',
  },
  format: 'cmake@',
  install_dir: get_option('libdir') / 'pkgconfig',
)
