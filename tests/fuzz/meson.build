scratch_store_dep = declare_dependency(
  link_whole: static_library('scratch', 'arena_text.c', 'scratch_store.c', dependencies: collector_dep),
  link_args: '-Wl,--wrap=binary_create',
  dependencies: collector_dep,
)
targets = {
  'formulas': [catalogue_dep, math_dep],
  'frames': [scratch_store_dep, declare_dependency(link_args: '-Wl,--wrap=uv_queue_work')],
  'salvage': [scratch_store_dep],
  'selection': [select_dep],
  'traces': [replay_dep, trace_dep, declare_dependency(sources: waits_sources), jansson_dep],
}
if has_fortran
  namelist = static_library(
    'checked-namelist',
    files('../../agent/gptl/namelist.f90'),
    gptl_entries[2],
    include_directories: include_directories('../../agent/gptl'),
    fortran_args: fortran.get_supported_arguments('-Wno-unused-parameter', '-fcheck=bounds'),
  )
  targets += {'namelist': [declare_dependency(link_with: namelist), cc.find_library('gfortran')]}
endif

is_for_libfuzzer = get_option('libfuzzer')
driver_dep = declare_dependency(
  link_whole: static_library(
    'fuzz',
    'fuzz.c',
    is_for_libfuzzer ? 'libfuzzer.c' : 'plain.c',
    dependencies: support_dep,
  ),
  link_args: is_for_libfuzzer ? '-fsanitize=fuzzer' : [],
  dependencies: support_dep,
)
foreach name, needs : targets
  programs += executable(name, name + '.c', dependencies: [driver_dep, needs], link_language: 'c')
  if not is_for_libfuzzer
    test('fuzz-' + name, programs[-1], timeout: 120)
  endif
endforeach
