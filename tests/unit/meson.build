cmocka_dep = dependency('cmocka', required: get_option('unit_tests'))
summary('Unit tests (cmocka)', cmocka_dep.found(), bool_yn: true, section: 'Optional parts')
if not cmocka_dep.found()
  subdir_done()
endif

foreach name : ['batcher', 'client', 'select', 'store', 'support', 'symbols', 'times']
  test(
    name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      dependencies: [cmocka_dep, collector_dep, config_dep, select_dep],
      override_options: 'debug=true',
      pie: true,
    ),
    protocol: 'tap',
  )
endforeach
