/* Which node's files have which ranks. */
#pragma once

#include "sql/db.h"
#include "sql/read/rank_set.h"
#include "support/map.h"
#include "support/texts.h"

struct host {
    char *node, *stem;
    bool is_chosen; /* it has a rank that is selected */
    double updated;
    int64_t ranks, ended; /* how many it has, and how many of them are known to have ended */
};

struct host_span {
    struct rank_range ranks;
    size_t host;
};

/* All zeros has none. */
struct hosts {
    ARRAY(struct host) all;        /* by their lowest ranks */
    ARRAY(struct host_span) spans; /* by rank */
    struct map by_stem;            /* places in `all` */
    bool has_repeats;              /* a rank was reported twice */
    bool is_interleaved;           /* a node has ranks between those of another */
};

/* From a merged run's merged_hosts. */
int hosts_read(struct hosts *hosts, sqlite3 *db, struct error *error);

/* Adds node_of(rank), which is NULL for a rank without data. `hosts` must outlive `db`. */
int hosts_add_node_of(const struct hosts *hosts, sqlite3 *db, struct error *error);

/* A report may read a node's file again after it has read its status. A newer file is as good,
 * unless a second collector wrote it. This warns if `db` falls short of the status. */
void hosts_check_file(const struct hosts *hosts, const char *stem, sqlite3 *db,
                      struct texts *warnings);

void hosts_clear(struct hosts *hosts);
