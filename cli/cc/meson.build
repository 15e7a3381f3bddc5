subdir('plugin')

plugin_config = configuration_data()
foreach name, text : {'PLUGIN_VERSION': plugin_version, 'PLUGIN_CONFIGURATION': plugin_configuration}
  plugin_config.set_quoted(name, text.replace('\\', '\\\\'))
endforeach
configure_file(output: 'plugin_config.h', configuration: plugin_config)

executable(
  'perfd-cc',
  files(
    'command.c',
    'main.c',
    'note.c',
    'options.c',
    'parts.c',
    'plan.c',
    'unmatched.c',
    'word_list.c',
  ),
  dependencies: [launcher_dep, client_dep, select_dep],
  install: true,
)

# Programs get this folder as their run path, so that no other library comes from perfd's prefix.
install_symlink('libperfd.so.0', pointing_to: '../libperfd.so.0', install_dir: libdir / 'perfd')
