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

select_dep = declare_dependency(
  link_with: static_library(
    'select',
    files('select.c', 'select_match.c', 'select_signature.c', 'select_syntax.c', 'select_types.c'),
    dependencies: support_dep,
  ),
  dependencies: support_dep,
)

# The C++ library is for __cxa_demangle alone.
demangle_deps = [support_dep, cc.find_library('stdc++')]
demangle_dep = declare_dependency(
  link_with: static_library('demangle', 'demangle.c', dependencies: demangle_deps),
  dependencies: demangle_deps,
)
