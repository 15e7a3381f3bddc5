/* The servers that get perfd's tables: one alone, or all of a cluster. */
#pragma once

#include "cli/perfq/engine/engine.h"
#include "cli/perfq/engine/native.h"
#include "support/texts.h"

/* After a database's name, this names the one with a server's own rows. */
#define CLUSTER_SHARD_SUFFIX "_shard"

#define CLUSTER_NONE "none"

struct cluster_plan {
    const char *urls;        /* of one server or all, parted by commas; NULL for the account's */
    const char *credentials; /* as for account_read */
    const char *cluster;     /* NULL for the one that the server is in, if any */
    const char *user;        /* NULL, or who gets a database that shows only their own runs */
};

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
int cluster_open(struct cluster *cluster, const struct cluster_plan *plan, struct texts *notes,
                 struct error *error);
void cluster_clear(struct cluster *cluster);

const char *server_name(const struct server *server);

/* Later statements look for tables in this database. */
int server_use(const struct server *server, const char *database, struct error *error);

/* A statement, or with `number` a query of one 64-bit integer. It frees `sql`. */
int server_run(const struct server *server, char *sql, int64_t *number, struct error *error);
