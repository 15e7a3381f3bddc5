api_sources = files(
  'bridge.c',
  'bridge_counters.c',
  'counting.c',
  'fortran.c',
  'functions.c',
  'loops.c',
  'probe.c',
  'regions.c',
  'unload.c',
)

# Modules have a folder of their own: pkg-config drops -I/usr/include, and Fortran needs it said.
module_dir = get_option('includedir') / 'perfd'
install_headers('perfd.h')
install_data('perfd.f90', install_dir: module_dir)

has_fortran = add_languages('fortran', native: false, required: get_option('fortran'))
summary('Fortran module', has_fortran, bool_yn: true, section: 'Optional parts')
if has_fortran
  fortran = meson.get_compiler('fortran')
  compile_module = [
    fortran.cmd_array(),
    fortran.get_id() in ['gcc', 'llvm-flang', 'cray'] ? '-J' : '-module',
    ['@OUTDIR@', '-c', '@INPUT@', '-o', '@OUTPUT1@'],
  ]
  custom_target(
    input: 'perfd.f90',
    output: ['perfd.mod', 'perfd-module.o'],
    command: compile_module,
    install: true,
    install_dir: [module_dir, false],
  )
endif
