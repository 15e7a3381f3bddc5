/* Visits every run of a store. Finished jobs are remembered in an index, and are opened again only
 * if one of their directories or node files has changed. */
#pragma once

#include "cli/perfq/index/figures.h"

struct store_walk {
    /* NULL for none. Any thread may ask. */
    bool (*wants_figures)(const struct run *run, void *context);
    run_visitor *visit; /* gets the runs of one job together */
    void *context;
    struct texts *problems; /* gets the first few things that could not be read */
    size_t problems_left_out;
};

/* A store that does not exist is an empty one. Fails only if the visitor does. */
int store_walk(struct store_walk *walk, const char *store);

/* After the last store: says how many problems were left out. */
void store_walk_finish(struct store_walk *walk);
