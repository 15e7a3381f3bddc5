/* The text of the metrics file. docs/admin.md lists what it has. */
#pragma once

#include "collectd/service/board.h"
#include "collectd/service/health.h"
#include "collectd/service/monitors.h"

/* What the file tells of, besides the runs. */
struct exposed {
    const struct roster *roster;
    const struct monitors *monitors;
    const struct health *health;
    uint64_t write_failures;
    double interval_s;
};

/* It is valid both as OpenMetrics and in Prometheus's older format, which node_exporter reads. */
void exposition_print(const struct exposed *service, const struct board_view *view, FILE *out);
