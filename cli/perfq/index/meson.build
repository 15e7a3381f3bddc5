# A run's figures are kept in indexes and in the engine, so a site's own thresholds do not apply.
slow_node = import('keyval').load(files('../rules/slow_node.ini')[0])
thresholds = configuration_data()
foreach key : ['least_s', 'least_share', 'least_ratio', 'most_ratio', 'most_spread_share']
  thresholds.set(key, slow_node[key])
endforeach
figures_sql = configure_file(input: 'figures.sql.in', output: 'figures.sql', configuration: thresholds)

index_sources = [
  files('figures.c', 'record.c', 'store_walk.c'),
  custom_target(input: figures_sql, output: ['index_sql.c', 'index_sql.h'], command: embed_sql),
]
