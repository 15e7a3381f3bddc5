systemd_dep = dependency('libsystemd', required: get_option('systemd'))
summary('systemd', systemd_dep.found(), bool_yn: true, section: 'Optional parts')

service_deps = [daemon_dep, site_dep, jansson_dep, systemd_dep, math_dep]
service_dep = declare_dependency(
  link_with: static_library(
    'service',
    files(
      'board.c',
      'caller.c',
      'child.c',
      'collectors.c',
      'connection.c',
      'exposition.c',
      'hook.c',
      'log.c',
      'manager.c',
      'metrics.c',
      'monitor.c',
      'monitors.c',
      'policy.c',
      'roster.c',
      'roster_file.c',
      'service.c',
      'standby.c',
      'state_file.c',
      'textfile.c',
      'watch.c',
    ),
    c_args: systemd_dep.found() ? '-DHAVE_SYSTEMD' : [],
    dependencies: service_deps,
  ),
  dependencies: service_deps,
)

executable(
  'perfd-service',
  files('check.c', 'chores.c', 'control.c', 'main.c', 'site.c', 'stand_in.c'),
  dependencies: service_dep,
  install: true,
  install_dir: libexecdir,
)
