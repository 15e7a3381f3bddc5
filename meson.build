project(
  'perfd',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2', 'libdir=lib'],
)

cc = meson.get_compiler('c')
python = find_program('python3')

if cc.sizeof('void *') != 8 or host_machine.system() != 'linux'
  error('perfd needs 64-bit Linux')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-fvisibility=hidden',
    '-ffunction-sections',
    '-fdata-sections',
    '-Wshadow',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)
# Valgrind 3.19 cannot read clang's DWARF 5, and gives up on a program that has loaded it.
if cc.get_id() == 'clang'
  add_project_arguments(cc.get_supported_arguments('-fdebug-default-version=4'), language: 'c')
endif
add_project_link_arguments('-Wl,--gc-sections', language: 'c')

sqlite_dep = dependency('sqlite3', version: '>= 3.36')
libuv_dep = dependency('libuv')
libdw_dep = dependency('libdw')
libelf_dep = dependency('libelf')
jansson_dep = dependency('jansson')
inih_dep = dependency('inih')
threads_dep = dependency('threads')
dl_dep = dependency('dl')
math_dep = cc.find_library('m')

# Installed parts find each other by relative paths, so an installation can be moved.
bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
libexecdir = get_option('prefix') / get_option('libexecdir') / 'perfd'
sharedir = get_option('prefix') / get_option('datadir') / 'perfd'
relative = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
build_config = configuration_data()
build_config.set_quoted('PERFD_VERSION', meson.project_version())
build_config.set_quoted(
  'PERFD_DEFAULT_CONFIG',
  get_option('prefix') / get_option('sysconfdir') / 'perfd/perfd.conf',
)
foreach name, way : {
  'AGENT_FROM_BINDIR': [libdir / 'libperfd.so.0', bindir],
  'BINDIR_FROM_PLUGIN': [bindir, libdir / 'perfd'],
  'BINDIR_FROM_SERVICE': [bindir, libexecdir],
  'CATALOGUE_FROM_BINDIR': [sharedir / 'counters.ini', bindir],
  'CATALOGUE_FROM_LIBDIR': [sharedir / 'counters.ini', libdir],
  'DAEMON_FROM_LIBDIR': [bindir / 'perfd', libdir],
  'HEADERS_FROM_BINDIR': [get_option('prefix') / get_option('includedir'), bindir],
  'RULES_FROM_BINDIR': [sharedir / 'rules', bindir],
  'SERVICE_FROM_BINDIR': [libexecdir / 'perfd-service', bindir],
  'SIEVE_FROM_LIBDIR': [libdir / 'perfd/perfd-sieve', libdir],
  'WRAP_FROM_LIBDIR': [bindir / 'perfd-wrap', libdir],
}
  build_config.set_quoted('PERFD_' + name, run_command(relative, way, check: true).stdout())
endforeach
configure_file(output: 'build_config.h', configuration: build_config)

top = include_directories('.')

subdir('support')
subdir('proto')
subdir('client-lib')
subdir('sql')
subdir('agent')
subdir('collectd')
subdir('cli')
subdir('systemd')
subdir('docs/man')
subdir('tests')
subdir('bench')
