executable(
  'perfd-events',
  'main.c',
  dependencies: [catalogue_dep, events_dep],
  install: true,
  install_dir: get_option('libdir') / 'perfd',
)
