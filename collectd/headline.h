/* A run's headline figures on this node, as the site service takes them. */
#pragma once

#include "collectd/run.h"
#include "proto/figures.h"

/* `wire` points into the rest, and into the run. */
struct headline {
    Wire__Headline wire;
    char program[FIGURES_TEXT_LIMIT + 1];
    Wire__Headline__Figure figures[FIGURE_KINDS];
    double values[FIGURE_KINDS];
    char event_texts[FIGURES_EVENTS][FIGURES_TEXT_LIMIT + 1], *events[FIGURES_EVENTS];
    uint64_t counts[FIGURES_EVENTS];
    protobuf_c_boolean estimated[FIGURES_EVENTS];
};

/* For a run that goes on. It has what was measured on every one of the node's ranks. */
void headline_read(struct headline *headline, const struct run *run);
