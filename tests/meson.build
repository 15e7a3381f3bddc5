programs = []
if not get_option('unit_tests').disabled()
  subdir('fuzz')
endif

cmocka_dep = dependency('cmocka', required: get_option('unit_tests'))
summary('Unit tests (cmocka)', cmocka_dep.found(), bool_yn: true, section: 'Optional parts')
if cmocka_dep.found()
  subdir('unit')
  alias_target('unit-tests', programs)
endif
