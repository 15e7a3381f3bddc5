/* Who waits for whom. A vertex can go on once so many of those that it waits for can. */
#pragma once

#include <stdbool.h>

#include "support/alloc.h"

#define NEEDS_ALL (-1)
#define NEEDS_MIRACLE (-2) /* it never goes on, whatever the others do */

struct vertex {
    int64_t needs; /* a number of its edges, or one of the above */
    ARRAY(size_t) targets, sources;

    /* Set by graph_solve. */
    bool is_stuck;
    size_t knot; /* from 1 if stuck; equal in those that wait for each other, however indirectly */
};

/* All zeros is an empty one. */
struct graph {
    ARRAY(struct vertex) vertices;
};

size_t graph_add(struct graph *graph, int64_t needs);
void graph_link(struct graph *graph, size_t from, size_t to);

void graph_solve(struct graph *graph);

static inline struct vertex *graph_at(const struct graph *graph, size_t vertex)
{
    return &graph->vertices.items[vertex];
}

/* Of the vertices below `named`, those on a shortest cycle from `start`, which is the first,
 * through at least one more of them. Returns their number, or 0 without such a cycle. The caller
 * frees them.
 */
size_t graph_find_cycle(const struct graph *graph, size_t start, size_t named, size_t **cycle);

void graph_clear(struct graph *graph);
