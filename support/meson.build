support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('alloc.c', 'error.c', 'files.c', 'map.c', 'proc.c', 'quote.c', 'say.c', 'text.c'),
    files('flags.c', 'perf_event.c', 'progress.c', 'quantity.c', 'sampling.c', 'words.c'),
    files('parallel.c', 'rights.c', 'suggest.c', 'texts.c', 'utf8.c'),
    include_directories: top,
    dependencies: threads_dep,
  ),
  include_directories: top,
  dependencies: [threads_dep, dl_dep],
)

# Debian's inih can be set up at run time. Others keep their limit of 200 bytes a line.
has_ini_settings = cc.has_header_symbol('ini.h', 'ini_max_line', dependencies: inih_dep)
config_dep = declare_dependency(
  link_with: static_library(
    'config',
    files('config.c', 'config_values.c', 'ini_file.c'),
    c_args: has_ini_settings ? '-DHAVE_INI_SETTINGS' : [],
    dependencies: [support_dep, inih_dep],
  ),
  dependencies: [support_dep, inih_dep],
)

# Also for the inside of a program, which keeps its own inih and that library's settings.
own_inih_dep = dependency('inih', static: true)
catalogue_dep = declare_dependency(
  link_with: static_library(
    'catalogue',
    files('counters/catalogue.c', 'counters/catalogue_file.c', 'counters/catalogue_section.c'),
    files('counters/formula.c', 'ini_file.c'),
    c_args: has_ini_settings ? '-DHAVE_INI_SETTINGS' : [],
    dependencies: [support_dep, own_inih_dep],
  ),
  dependencies: [support_dep, own_inih_dep],
)
install_data('counters/counters.ini', install_dir: sharedir)

select_dep = declare_dependency(
  link_with: static_library(
    'select',
    files('select/select.c', 'select/match.c', 'select/signature.c', 'select/syntax.c', 'select/types.c'),
    dependencies: support_dep,
  ),
  dependencies: support_dep,
)

# For __cxa_demangle alone. Loading the whole C++ library would be a third of a collector's start.
cxx_support = cc.find_library('supc++', static: true, required: false)
demangle_deps = [support_dep, cxx_support.found() ? cxx_support : cc.find_library('stdc++')]
demangle_dep = declare_dependency(
  link_with: static_library('demangle', 'demangle.c', dependencies: demangle_deps),
  dependencies: demangle_deps,
)

# PAPI is loaded at run time: by the name that a site's module gives it, else as it was found here.
papi = dependency('papi', required: get_option('papi'))
summary('PAPI', papi.found(), bool_yn: true, section: 'Optional parts')
papi_args = []
if papi.found()
  papi_soname = 'libpapi.so.@0@.@1@'.format(papi.version().split('.')[0], papi.version().split('.')[1])
  papi_path = papi.get_variable('libdir', default_value: '') / 'libpapi.so'
  papi_args = ['-DPAPI_LIBRARIES="libpapi.so","@0@","@1@"'.format(papi_soname, papi_path)]
endif
events_dep = declare_dependency(
  link_with: static_library(
    'events',
    files('counters/event_probe.c', 'counters/papi_events.c'),
    files('counters/papi_loader.c', 'counters/preset.c'),
    c_args: papi_args,
    dependencies: [support_dep, papi.partial_dependency(compile_args: true, includes: true)],
  ),
  dependencies: support_dep,
)
