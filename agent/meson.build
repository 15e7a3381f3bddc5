# The agent is optimised in every kind of build, since its cost is part of what it measures.
agent_options = ['optimization=2']
# Pairing the probes' stores in vector registers costs more instructions than it saves.
agent_args = cc.get_supported_arguments('-fno-plt', '-foptimize-sibling-calls', '-fno-stack-protector', '-fno-tree-slp-vectorize')

subdir('api')
subdir('counters')
subdir('mpi')

# The application gets libc and nothing else from us, and keeps its own protobuf-c.
agent_deps = [client_dep, events_dep, select_dep, dependency('libprotobuf-c', static: true), dl_dep]

# Each library that has wrappers needs a copy of its own.
next_source = files('core/next.c')

agent = shared_library(
  'perfd',
  files(
    'core/coarse.c',
    'core/flusher.c',
    'core/memo.c',
    'core/memory.c',
    'core/names.c',
    'core/object.c',
    'core/own_thread.c',
    'core/path.c',
    'core/peer.c',
    'core/quiet.c',
    'core/region.c',
    'core/self.c',
    'core/shortcut.c',
    'core/stack.c',
    'core/tables.c',
    'core/tally.c',
    'core/thread.c',
    'core/threads.c',
    'core/throttle.c',
    'core/unwind.c',
    'core/watch.c',
    'groups/frame/calls.c',
    'groups/frame/guests.c',
    'groups/frame/ledger.c',
    'groups/frame/pace.c',
    'groups/frame/scopes.c',
    'groups/frame/tallies.c',
    'groups/frame/waits.c',
    'groups/frame/world.c',
    'groups/io/count.c',
    'groups/io/files.c',
    'groups/io/mpi_files.c',
    'groups/io/naming.c',
    'life/cost.c',
    'life/identity.c',
    'life/process.c',
    'life/uplink.c',
    'sampling/capture.c',
    'sampling/overflow.c',
    'sampling/sampling.c',
    'sampling/timer.c',
    'select/binaries.c',
    'select/select.c',
    'site/keeper.c',
    'site/settings.c',
    'site/site.c',
    'site/termination.c',
    'trace/pool.c',
    'trace/stream.c',
    'trace/tracing.c',
  ),
  next_source,
  api_sources,
  counters_sources,
  mpi_sources,
  c_args: agent_args,
  link_whole: back_ends,
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,now', '-Wl,-z,nodelete'],
  dependencies: [agent_deps, catalogue_dep, events_dep],
  override_options: agent_options,
  name_suffix: 'so.0', # with `soversion`, libperfd.so would be a link
  install: true,
)

subdir('package')
subdir('gptl')
subdir('groups')
subdir('sampling')
