sites = static_library(
  'sites',
  files('sites/functions.c', 'sites/roles.c', 'sites/site.c'),
  c_args: agent_args,
  dependencies: support_dep,
  override_options: agent_options,
)
# The program gets no libgcc_s from us: the unwinder is linked in, and hidden.
sites_dep = declare_dependency(link_with: sites, link_args: '-static-libgcc')

# Each group is a library of its own: a section of calls.txt, and what is written by hand.
trace_groups = {
  'heap': {
    'sources': files(
      'heap/blocks.c',
      'heap/books.c',
      'heap/level.c',
      'heap/malloc.c',
      'heap/operators.c',
      'heap/turn.c',
    ),
    'dependencies': sites_dep,
  },
  'stdio': {'sources': files('io/formats.c', 'io/streams.c', 'io/wanted.c')},
  'sysio': {'sources': files('io/wanted.c')},
  'math': {'extensions': host_machine.cpu_family() == 'x86_64' ? ['sse2', 'avx', 'avx2', 'avx512f'] : []},
  'omp': {'sources': files('omp/gomp.c', 'omp/locks.c', 'omp/ompt.c', 'omp/runtime.c', 'omp/tasks.c', 'omp/team.c')},
  'pthreads': {'dependencies': sites_dep},
  'shmem': {'sources': files('shmem/pes.c')},
  'system': {},
}

# A function in two parts would have its personality in only one of them.
wrapper_args = cc.get_supported_arguments('-fno-reorder-blocks-and-partition')
group_deps = [support_dep, dl_dep]
group_link_args = ['-Wl,--exclude-libs,ALL', '-Wl,-z,now', '-Wl,-z,nodelete']
group_dir = get_option('libdir') / 'perfd'

# perfd-wrap preloads this one with any of them.
shared_library(
  'perfd-group-common',
  files('common/descriptors.c', 'common/jumps.c', 'common/threads.c'),
  next_source,
  c_args: agent_args,
  link_with: agent,
  link_args: group_link_args,
  dependencies: group_deps,
  override_options: agent_options,
  install: true,
  install_dir: group_dir,
)

versioned_libraries = []
foreach name : ['libc.so.6', 'libm.so.6', 'libpthread.so.0']
  path = run_command(cc.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
  versioned_libraries += path != name ? path : []
endforeach

foreach name, parts : trace_groups
  wrappers = custom_target(
    input: 'calls.txt',
    output: [name + '-wrappers.c', name + '.map'],
    depend_files: files('table.py'),
    command: [python, '-B', files('generate.py'), '@INPUT@', name, '@OUTPUT@', versioned_libraries],
  )
  # Clang passes vectors by the instruction set of the whole file, so each set is compiled apart.
  generated_parts = []
  foreach extension : ['none'] + parts.get('extensions', [])
    generated_parts += static_library(
      name + '-wrappers-' + extension,
      wrappers[0],
      c_args: [
        agent_args,
        wrapper_args,
        parts.get('c_args', []),
        '-DEXTENSION_' + extension,
        extension == 'none' ? [] : '-m' + extension,
      ],
      dependencies: [group_deps, parts.get('dependencies', [])],
      override_options: agent_options,
    ).extract_all_objects(recursive: false)
  endforeach
  shared_library(
    'perfd-group-' + name,
    parts.get('sources', []),
    next_source,
    files('personality.c'),
    c_args: [agent_args, parts.get('c_args', [])],
    objects: generated_parts,
    link_with: [agent, parts.get('link_with', [])],
    link_args: [group_link_args, '-Wl,--version-script,' + wrappers[1].full_path()],
    link_depends: wrappers[1],
    dependencies: [group_deps, parts.get('dependencies', [])],
    override_options: agent_options,
    install: true,
    install_dir: group_dir,
    install_rpath: '$ORIGIN',
  )
endforeach
