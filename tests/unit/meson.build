foreach name : ['batcher', 'cadence', 'client', 'counters', 'publish', 'rank_runs', 'sampling', 'select', 'series', 'service', 'store', 'support', 'symbols', 'times']
  programs += executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [cmocka_dep, collector_dep, events_dep, service_dep, store_read_dep, select_dep],
    override_options: 'debug=true',
    pie: true,
  )
  test(name, programs[-1], protocol: 'tap')
endforeach
programs += executable(
  'test_catalogue',
  'test_catalogue.c',
  c_args: '-DSHIPPED_CATALOGUE="@0@"'.format(meson.project_source_root() / 'support/counters/counters.ini'),
  dependencies: [cmocka_dep, catalogue_dep],
)
test('catalogue', programs[-1], protocol: 'tap')

programs += executable('test_trace', 'test_trace.c', dependencies: [cmocka_dep, collector_dep, trace_dep])
test('trace', programs[-1], protocol: 'tap')

# The heap's tables need nothing else of the agent.
programs += executable(
  'test_heap',
  'test_heap.c',
  files('../../agent/groups/heap/blocks.c', '../../agent/groups/heap/level.c', '../../agent/groups/heap/turn.c'),
  link_args: '-Wl,--wrap=syscall',
  dependencies: [cmocka_dep, support_dep, dependency('threads')],
)
test('heap', programs[-1], protocol: 'tap')

programs += executable(
  'test_channels',
  'test_channels.c',
  files('../../agent/mpi/channels.c'),
  dependencies: [cmocka_dep, support_dep],
)
test('channels', programs[-1], protocol: 'tap')

# It brings its own reader of traces.
programs += executable('test_replay', 'test_replay.c', dependencies: [cmocka_dep, replay_dep])
test('replay', programs[-1], protocol: 'tap')
programs += executable(
  'test_waits',
  'test_waits.c',
  waits_sources,
  dependencies: [cmocka_dep, replay_dep, store_read_dep, jansson_dep],
)
test('waits', programs[-1], protocol: 'tap')
