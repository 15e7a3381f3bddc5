executable(
  'perfd-wrap',
  files('admit.c', 'for_plugin.c', 'main.c', 'options.c', 'prepare.c', 'sample.c', 'select.c', 'set_up.c'),
  files('counters.c', 'groups.c', 'preload.c', 'settings.c'),
  dependencies: [site_dep, catalogue_dep, layout_dep, protobuf_dep, launcher_dep, select_dep],
  install: true,
)
