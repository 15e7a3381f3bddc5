foreach moment, event : {'prolog': '--job-start', 'epilog': '--job-end'}
  configure_file(
    input: 'job-script.sh.in',
    output: 'slurm-' + moment,
    configuration: {'moment': moment, 'event': event, 'bindir': bindir},
    install_dir: libexecdir,
    install_mode: 'rwxr-xr-x',
  )
endforeach

slurm_args = get_option('slurm_include') == '' ? [] : ['-isystem', get_option('slurm_include')]
has_slurm = cc.has_header('slurm/spank.h', args: slurm_args, required: get_option('slurm'))
summary('Slurm plugin', has_slurm, bool_yn: true, section: 'Optional parts')
if not has_slurm
  subdir_done()
endif

shared_module(
  'spank_perfd',
  files('helper.c', 'spank.c'),
  name_prefix: '',
  c_args: slurm_args,
  dependencies: [proto_dep, dl_dep],
  install: true,
  install_dir: libdir / 'perfd',
)
configure_file(
  input: 'plugstack.conf.in',
  output: 'plugstack.conf',
  configuration: {'plugin': libdir / 'perfd/spank_perfd.so'},
  install_dir: datadir / 'perfd',
)
