client_dep = declare_dependency(
  link_with: static_library(
    'client',
    files('client.c', 'endpoint.c', 'held_fd.c', 'launch.c', 'places.c', 'sieve.c', 'spawn.c', 'wrapped.c'),
    dependencies: proto_dep,
  ),
  dependencies: proto_dep,
)
