/* The text of the metrics file. docs/admin.md lists what it has. */
#pragma once

#include "collectd/service/service.h"

/* It is valid both as OpenMetrics and in Prometheus's older format, which node_exporter reads. */
void exposition_print(const struct service *service, const struct board_view *view, FILE *out);
