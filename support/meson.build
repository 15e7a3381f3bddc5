support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('alloc.c', 'error.c', 'files.c', 'map.c', 'proc.c', 'quote.c', 'say.c', 'text.c'),
    include_directories: top,
    dependencies: threads_dep,
  ),
  include_directories: top,
  dependencies: threads_dep,
)

config_dep = declare_dependency(
  link_with: static_library('config', 'config.c', dependencies: [support_dep, inih_dep]),
  dependencies: [support_dep, inih_dep],
)
