executable(
  'perfd-wrap',
  files('admit.c', 'main.c', 'options.c', 'prepare.c', 'select.c', 'set_up.c', 'slurm_task.c'),
  dependencies: [site_dep, layout_dep, protobuf_dep, launcher_dep, select_dep],
  install: true,
)
