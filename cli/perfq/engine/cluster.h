/* The servers that get perfd's tables: one alone, or all of a cluster. */
#pragma once

#include "cli/perfq/engine/engine.h"
#include "cli/perfq/engine/init.h"
#include "cli/perfq/engine/native.h"

/* After a database's name, this names the one with a server's own rows. */
#define CLUSTER_SHARD_SUFFIX "_shard"

/* Reached in one of the two ways. */
struct server {
    struct engine *engine;
    struct native *native;
};

struct cluster {
    char *name;                   /* NULL for a server alone */
    ARRAY(struct server) servers; /* the first has an engine */
};

/* Finds the cluster and reaches its servers, and changes nothing. `notes` gets the reason if a
 * server of a cluster is to stand alone. Clear it either way. */
int cluster_open(struct cluster *cluster, const struct init_plan *plan, struct texts *notes,
                 struct error *error);
void cluster_clear(struct cluster *cluster);

const char *server_name(const struct server *server);

/* Later statements look for tables in this database. */
int server_use(const struct server *server, const char *database, struct error *error);

/* A statement, or with `number` a query of one 64-bit integer. It frees `sql`. */
int server_run(const struct server *server, char *sql, int64_t *number, struct error *error);
