/* Which node's files have which ranks. */
#pragma once

#include "sql/db.h"
#include "sql/read/rank_set.h"

struct host {
    char *node, *stem;
    bool is_chosen; /* it has a rank that is selected */
};

struct host_span {
    struct rank_range ranks;
    size_t host;
};

/* All zeros has none. */
struct hosts {
    ARRAY(struct host) all;        /* by their lowest ranks */
    ARRAY(struct host_span) spans; /* by rank */
    bool has_repeats;              /* a rank was reported twice */
    bool is_interleaved;           /* a node has ranks between those of another */
};

/* From a merged run's merged_hosts. */
int hosts_read(struct hosts *hosts, sqlite3 *db, struct error *error);

/* Adds node_of(rank), which is NULL for a rank without data. `hosts` must outlive `db`. */
int hosts_add_node_of(const struct hosts *hosts, sqlite3 *db, struct error *error);

void hosts_clear(struct hosts *hosts);
