/* The metrics file for node_exporter: when the collectors are asked, and when it is written. */
#pragma once

#include "collectd/service/board.h"
#include "collectd/service/textfile.h"

struct service;

struct metrics {
    struct board board;
    struct textfile file;
    uv_timer_t asking, writing; /* neither runs at a site without the file */
};

void metrics_init(struct service *service);

/* Follows the service's configuration. */
void metrics_configure(struct service *service);

/* Has the file show soon what has become of the monitors and the collectors. */
void metrics_changed(struct service *service);

/* Refuses a caller that is not one of the service's collectors. */
int metrics_take(struct service *service, const struct caller *caller, const Wire__Figures *figures,
                 struct error *error);
