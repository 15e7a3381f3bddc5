# A plugin fits only the GCC that it is built for, which is taken to be the C++ compiler.
wanted = get_option('gcc_plugin')
wanted = wanted.require(
  add_languages('cpp', required: wanted, native: false) and meson.get_compiler('cpp').get_id() == 'gcc',
  error_message: 'the C++ compiler is not GCC',
)
if wanted.allowed()
  gxx = meson.get_compiler('cpp')
  headers = run_command(gxx.cmd_array(), '-print-file-name=plugin', check: true).stdout().strip()
  plugin_args = ['-isystem', headers / 'include', '-fno-rtti']
  wanted = wanted.require(
    gxx.check_header('gcc-plugin.h', args: plugin_args),
    error_message: 'the headers for GCC\'s plugins are missing',
  )
endif
summary(
  'GCC plugin (perfd-cc: loops, inlining)',
  wanted.allowed() ? 'for GCC ' + gxx.version() : false,
  bool_yn: true,
  section: 'Optional parts',
)

# The two lines of "gcc -v" that say which build of GCC it is, as C strings; empty without one.
plugin_version = ''
plugin_configuration = ''
if not wanted.allowed()
  subdir_done()
endif
foreach line : run_command(gxx.cmd_array(), '-v', env: {'LC_ALL': 'C'}, check: true).stderr().split('\n')
  if line.startswith('gcc version ')
    plugin_version = line.strip()
  elif line.startswith('Configured with: ')
    plugin_configuration = line.strip()
  endif
endforeach

shared_module(
  'perfd_gcc',
  files('functions.cc', 'hooks.cc', 'loop_finder.cc', 'loops.cc', 'plugin.cc', 'source.cc', 'unwinding.cc'),
  cpp_args: plugin_args,
  dependencies: [select_dep, demangle_dep],
  name_prefix: '',
  install: true,
  install_dir: libdir / 'perfd',
)
