api_sources = files('functions.c', 'probe.c', 'regions.c', 'unload.c')

install_headers('perfd.h')
