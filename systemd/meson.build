# What a site installs. Nothing here is switched on by being installed.
datadir = get_option('datadir')

subdir('slurm')

foreach unit : ['perfd.service', 'perfd-gc.service', 'perfd-push.service']
  configure_file(
    input: unit + '.in',
    output: unit,
    configuration: {'bindir': bindir},
    install_dir: get_option('systemd_dir'),
  )
endforeach
install_data(
  ['perfd.socket', 'perfd-gc.timer', 'perfd-push.timer'],
  install_dir: get_option('systemd_dir'),
)
install_data('perfd.sysusers', rename: 'perfd.conf', install_dir: 'lib/sysusers.d')
install_data('perfd.tmpfiles', rename: 'perfd.conf', install_dir: 'lib/tmpfiles.d')

# A sample, so that an upgrade never overwrites the site's own.
install_data('perfd.conf', install_dir: datadir / 'perfd')

configure_file(
  input: 'modulefile.in',
  output: meson.project_version(),
  configuration: {
    'version': meson.project_version(),
    'prefix': get_option('prefix'),
    'bindir': get_option('bindir'),
    'libdir': get_option('libdir'),
    'mandir': get_option('mandir'),
  },
  install_dir: datadir / 'modulefiles/perfd',
)

completions = datadir / 'bash-completion/completions'
install_data('completion.bash', rename: 'perfq', install_dir: completions)
foreach command : ['perfd', 'perfd-cc', 'perfd-wrap']
  install_symlink(command, pointing_to: 'perfq', install_dir: completions)
endforeach
