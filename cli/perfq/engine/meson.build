# Only its headers: http.c loads the library when it is needed.
curl_dep = dependency('libcurl', required: get_option('curl'))
summary('Push to ClickHouse', curl_dep.found(), bool_yn: true, section: 'Optional parts')

engine_sources = files(
  'account.c',
  'cluster.c',
  'engine.c',
  'exception.c',
  'history.c',
  curl_dep.found() ? 'http.c' : 'http_absent.c',
  'init.c',
  'inventory.c',
  'native.c',
  'pulled.c',
  'push.c',
  'receipts.c',
  'remote.c',
  'removal.c',
  'sender.c',
  'stand_in.c',
  'tables.c',
  'upload.c',
  'wire.c',
) + [engine_sql]

engine_dep = declare_dependency(
  dependencies: [curl_dep.partial_dependency(compile_args: true), dependency('threads')],
)
