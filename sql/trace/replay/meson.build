# It reads through sql/trace/trace.h, and leaves the choice of a reader to the program.
replay_dep = declare_dependency(
  link_with: static_library(
    'replay',
    files('clocks.c', 'lane.c', 'lookup.c', 'meetings.c', 'offsets.c'),
    files('pending.c', 'replay.c', 'roles.c'),
    dependencies: [support_dep, math_dep],
  ),
  dependencies: [support_dep, math_dep],
)
