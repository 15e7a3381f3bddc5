executable(
  'perfd-wrap',
  files('main.c', 'options.c', 'prepare.c', 'program.c'),
  dependencies: [site_dep, protobuf_dep, libelf_dep],
  install: true,
)
