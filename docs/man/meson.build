scdoc = find_program('scdoc', native: true, required: get_option('man'))
summary('Man pages', scdoc.found(), bool_yn: true, section: 'Optional parts')
if not scdoc.found()
  subdir_done()
endif

foreach page : [
  'perfd-cc.1',
  'perfd-wrap.1',
  'perfd.3',
  'perfd.8',
  'perfd.conf.5',
  'perfq.1',
]
  custom_target(
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
