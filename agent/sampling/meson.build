shared_library(
  'perfd-sampling',
  'threads.c',
  next_source,
  c_args: agent_args,
  link_with: agent,
  link_args: group_link_args,
  dependencies: group_deps,
  override_options: agent_options,
  install: true,
  install_dir: group_dir,
)
