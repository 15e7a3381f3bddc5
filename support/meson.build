support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('alloc.c', 'error.c', 'files.c', 'map.c', 'proc.c', 'say.c', 'text.c'),
    include_directories: top,
    dependencies: threads_dep,
  ),
  include_directories: top,
  dependencies: threads_dep,
)
