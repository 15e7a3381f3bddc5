# For the commands that become another.
launcher_deps = [support_dep, libelf_dep]
launcher_dep = declare_dependency(
  link_with: static_library('launcher', 'program.c', dependencies: launcher_deps),
  dependencies: launcher_deps,
)

subdir('cc')
subdir('events')
subdir('perfq')
subdir('wrap')
