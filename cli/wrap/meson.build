executable(
  'perfd-wrap',
  files('main.c', 'options.c', 'prepare.c', 'select.c'),
  dependencies: [site_dep, protobuf_dep, launcher_dep, select_dep],
  install: true,
)
