# The agent is optimised in every kind of build, since its cost is part of what it measures.
agent_options = ['optimization=2']
agent_args = cc.get_supported_arguments('-fno-plt', '-fno-stack-protector')

subdir('mpi')

shared_library(
  'perfd',
  files(
    'core/flusher.c',
    'core/identity.c',
    'core/object.c',
    'core/path.c',
    'core/peer.c',
    'core/process.c',
    'core/region.c',
    'core/tables.c',
    'core/thread.c',
    'core/uplink.c',
  ),
  mpi_sources,
  c_args: agent_args,
  link_whole: back_ends,
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,now', '-Wl,-z,nodelete'],
  # The application gets libc and nothing else from us, and keeps its own protobuf-c.
  dependencies: [client_dep, dependency('libprotobuf-c', static: true), dl_dep],
  override_options: agent_options,
  soversion: 0,
  install: true,
)
