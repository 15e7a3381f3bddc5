client_dep = declare_dependency(
  link_with: static_library(
    'client',
    files('client.c', 'endpoint.c', 'held_fd.c', 'launch.c', 'places.c', 'spawn.c', 'wrapped.c'),
    files('admission.c', 'counter_plan.c', 'service.c', 'sieve.c', 'socket.c'),
    dependencies: proto_dep,
  ),
  dependencies: proto_dep,
)

# For programs, which unlike the agent read the site's configuration.
site_deps = [client_dep, config_dep]
site_dep = declare_dependency(
  link_with: static_library('site', 'site.c', dependencies: site_deps),
  dependencies: site_deps,
)
