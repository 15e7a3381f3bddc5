site_deps = [client_dep, config_dep]
site_dep = declare_dependency(
  link_with: static_library('site', 'site.c', dependencies: site_deps),
  dependencies: site_deps,
)

subdir('perfq')
subdir('wrap')
