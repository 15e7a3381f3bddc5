protobuf_dep = dependency('libprotobuf-c')

wire = custom_target(
  input: 'perfd.proto',
  output: ['perfd.pb-c.c', 'perfd.pb-c.h'],
  command: [
    find_program('protoc-c', 'protoc'),
    '--proto_path=@CURRENT_SOURCE_DIR@',
    '--c_out=@OUTDIR@',
    '@INPUT@',
  ],
)

# Users of this link protobuf-c themselves: the agent needs a hidden copy, the others do not.
protobuf_headers_dep = protobuf_dep.partial_dependency(compile_args: true, includes: true)

proto_dep = declare_dependency(
  link_with: static_library(
    'proto',
    files('arena.c', 'batcher.c', 'clock.c', 'frame.c', 'loss.c', 'rank_runs.c'),
    files('trace_note.c', 'trace_pool.c', 'trace_settings.c'),
    wire,
    dependencies: [support_dep, protobuf_headers_dep],
  ),
  sources: wire[1],
  dependencies: [support_dep, protobuf_headers_dep],
)
