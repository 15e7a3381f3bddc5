generated = custom_target(
  input: 'calls.txt',
  output: ['call_ids.h', 'entries.c', 'wrappers.c'],
  depend_files: files('actions.py', 'table.py'),
  command: [python, '-B', files('generate.py'), '@INPUT@', '@OUTPUT@'],
)

# Only the headers are used: the program brings its own library.
back_ends = []
abis = []
titles = []
foreach abi, facts : {'openmpi': ['ompi-c', 'Open MPI'], 'mpich': ['mpich', 'MPICH']}
  include_dir = get_option(abi + '_include')
  if include_dir != ''
    headers = declare_dependency(compile_args: ['-isystem', include_dir])
  else
    headers = dependency(facts[0], required: get_option(abi), include_type: 'system')
  endif
  summary(facts[1], headers.found(), bool_yn: true, section: 'MPI libraries')
  if headers.found()
    abis += 'X(@0@)'.format(abi)
    titles += facts[1]
    back_ends += static_library(
      abi,
      files('abi/abi.c', 'abi/bytes.c', 'abi/comms.c', 'abi/completion.c', 'abi/posting.c'),
      files('abi/endings.c', 'abi/flights.c', 'abi/lineage.c', 'abi/sync.c', 'abi/tracing.c'),
      files('abi/start.c', 'abi/world.c'),
      generated[0],
      generated[2],
      c_args: [agent_args, '-DABI="@0@"'.format(abi)],
      dependencies: [
        client_dep,
        headers.partial_dependency(compile_args: true, includes: true),
      ],
      override_options: agent_options,
    )
  endif
endforeach
if abis.length() == 0
  error('no MPI was found: add Open MPI or MPICH to PKG_CONFIG_PATH, or set -Dmpich_include')
endif

mpi_titles = ', '.join(titles)
configure_file(
  output: 'abis.h',
  configuration: {'ABIS(X)': ' '.join(abis), 'ABI_TITLES': '"@0@"'.format(mpi_titles)},
)

mpi_sources = [
  files('awaiting.c', 'call.c', 'channels.c', 'contexts.c', 'entry.c', 'library.c', 'pace.c'),
  files('requests.c'),
  generated[0],
  generated[1],
]
