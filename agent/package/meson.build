# What other programs are built with. Paths are relative, so an installation can be moved.

# libperfd.so says why this copy exists. It is kept where ldconfig does not take it for the agent.
agent_for_linking = shared_library(
  'perfd-link',
  objects: agent.extract_all_objects(recursive: false),
  link_with: back_ends,
  link_args: [
    '-Wl,-soname,libperfd.so.0',
    '-Wl,--version-script,' + meson.current_source_dir() / 'link.map',
    '-Wl,--strip-all',
  ],
  link_depends: 'link.map',
  dependencies: [agent_deps, catalogue_dep, events_dep],
  install: true,
  install_dir: get_option('libdir') / 'perfd',
)
install_data('libperfd.so', install_dir: get_option('libdir'))

includedir = get_option('prefix') / get_option('includedir')
package_facts = {
  'version': meson.project_version(),
  'includedir': run_command(relative, includedir, libdir, check: true).stdout(),
}
package_files = {
  'perfd.pc': 'pkgconfig',
  'perfd-config.cmake': 'cmake/perfd',
  'perfd-config-version.cmake': 'cmake/perfd',
}
if has_fortran
  package_files += {'perfd-fortran.pc': 'pkgconfig'}
endif
foreach name, directory : package_files
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package_facts,
    format: 'cmake@',
    install_dir: get_option('libdir') / directory,
  )
endforeach
