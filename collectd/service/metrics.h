/* The metrics file for node_exporter: when the collectors are asked, and when it is written. */
#pragma once

#include "collectd/service/exposition.h"
#include "collectd/service/textfile.h"

struct metrics {
    struct exposed service;
    struct board board;
    struct textfile file;
    uv_timer_t asking, writing; /* neither runs at a site without the file */
};

void metrics_init(struct metrics *metrics, uv_loop_t *loop, struct exposed service);

/* `file` is the setting, and NULL for none. */
void metrics_configure(struct metrics *metrics, const char *file, double interval_s);

/* Has the file show soon what has become of the monitors and the collectors. */
void metrics_changed(struct metrics *metrics);

/* Refuses a caller that is not one of the service's collectors. */
int metrics_take(struct metrics *metrics, const struct caller *caller, const Wire__Figures *figures,
                 struct error *error);
