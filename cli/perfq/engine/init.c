/* A server alone has its tables in DATABASE. In a cluster, each server has its rows in
 * DATABASE_shard, and DATABASE has a Distributed table over each of those. Nothing needs ZooKeeper.
 * For a user, DATABASE_of_USER is distributed in the same way over views in DATABASE_view_USER. */
#include "cli/perfq/engine/init.h"

#include <inttypes.h>
#include <string.h>

#include "cli/perfq/engine/cluster.h"
#include "cli/perfq/engine/tables.h"
#include "cli/perfq/render/cell.h"
#include "sql/engine_sql.h"

/* Append only: a released migration never changes. */
static const char *const migrations[] = {
    sql_engine_0001_initial,
};
_Static_assert(LENGTH(migrations) == ENGINE_FORMAT, "each migration is a format");

static int count_tables(const struct server *server, const char *database, const char *condition,
                        int64_t *count, struct error *error)
{
    AUTO_FREE char *name = wire_quote(database, '\'');
    return server_run(server,
                      must_format("SELECT count() FROM system.tables WHERE database = %s AND %s",
                                  name, condition),
                      count, error);
}

static int enter_database(const struct server *server, const char *database, struct error *error)
{
    AUTO_FREE char *name = wire_quote(database, '`');
    if (server_run(server, must_format("CREATE DATABASE IF NOT EXISTS %s", name), NULL, error) < 0)
        return -1;
    return server_use(server, database, error);
}

static int run_script(const struct server *server, const char *script, struct error *error)
{
    for (const char *end; (end = strstr(script, ";\n")); script = end + 2) {
        if (server_run(server, must_format("%.*s", (int)(end - script), script), NULL, error) < 0)
            return -1;
    }
    return 0;
}

static int read_format(const struct server *server, const char *database, int64_t *format,
                       struct error *error)
{
    AUTO_FREE char *name = wire_quote(database, '`');
    if (count_tables(server, database, "name = 'migrations'", format, error) < 0 ||
        (*format > 0 &&
         server_run(server, must_format("SELECT toInt64(max(number)) FROM %s.migrations", name),
                    format, error) < 0))
        return -1;
    if (*format < 0 || *format > ENGINE_FORMAT)
        return error_set(error, "the engine at %s has format %" PRId64 ", from a newer perfd",
                         server_name(server), *format);
    return 0;
}

static int migrate(const struct server *server, const char *database, struct error *error)
{
    int64_t format;
    if (read_format(server, database, &format, error) < 0 ||
        enter_database(server, database, error) < 0)
        return -1;
    for (; format < ENGINE_FORMAT; format++) {
        if (run_script(server, migrations[format], error) < 0 ||
            server_run(
                server,
                must_format("INSERT INTO migrations SELECT toInt32(%" PRId64 ")", format + 1), NULL,
                error) < 0)
            return -1;
    }
    return 0;
}

/* All rows of a run's key meet on one shard, where FINAL can choose among them. Its receipt
 * goes to the next shard. */
static const char *sharding_key(const char *table)
{
    if (strcmp(table, "migrations") == 0)
        return "number";
    if (strcmp(table, "receipts") == 0)
        return "cityHash64(user, job) + 1";
    return strcmp(table, "runs") == 0 ? "cityHash64(user, job)" : "cityHash64(upload, node_file)";
}

/* A database of tables or views without rows of their own, which can be made anew. */
struct front {
    const char *database, *shard; /* the second has the tables that it is modelled on */
    const char *cluster, *source; /* for Distributed tables: what they read on each server */
    const char *user;             /* for views: whose rows they have */
};

static char *definition(const struct front *front, const char *table)
{
    AUTO_FREE char *shard = wire_quote(front->shard, '`');
    if (front->user) {
        AUTO_FREE char *user = wire_quote(front->user, '\'');
        bool is_shared = strcmp(table, "migrations") == 0;
        return must_format("CREATE VIEW %s AS SELECT * FROM %s.%s%s%s%s", table, shard, table,
                           strcmp(table, "runs") == 0 ? " FINAL" : "",
                           is_shared ? "" : " WHERE user = ", is_shared ? "" : user);
    }
    AUTO_FREE char *cluster = wire_quote(front->cluster, '\'');
    AUTO_FREE char *source = wire_quote(front->source, '\'');
    return must_format("CREATE TABLE %s AS %s.%s ENGINE = Distributed(%s, %s, '%s', %s)", table,
                       shard, table, cluster, source, table, sharding_key(table));
}

static int check_front(const struct server *server, const char *database, struct error *error)
{
    int64_t with_rows;
    if (count_tables(server, database, "engine NOT IN ('Distributed', 'View')", &with_rows, error))
        return -1;
    if (with_rows > 0)
        return error_set(error,
                         "the database %s at %s has tables with rows of their own, so it cannot "
                         "be spread over a cluster",
                         database, server_name(server));
    return 0;
}

static int make_front(const struct server *server, const struct front *front, struct error *error)
{
    if (check_front(server, front->database, error) < 0 ||
        enter_database(server, front->database, error) < 0)
        return -1;
    static const char *const others[] = {"runs", "receipts", "migrations"};
    for (size_t i = 0; i < KEPT_TABLES + LENGTH(others); i++) {
        const char *table = i < KEPT_TABLES ? kept_tables[i].name : others[i - KEPT_TABLES];
        if (server_run(server, must_format("DROP TABLE IF EXISTS %s", table), NULL, error) < 0 ||
            server_run(server, definition(front, table), NULL, error) < 0)
            return -1;
    }
    return 0;
}

/* `front` is the database that readers are to use. */
static int init_cluster(const struct cluster *cluster, const char *database, const char *front,
                        const char *user, struct error *error)
{
    AUTO_FREE char *shard = must_format("%s" CLUSTER_SHARD_SUFFIX, database);
    AUTO_FREE char *views = user ? must_format("%s_view_%s", database, user) : NULL;
    const struct front of_user = {views, shard, .user = user};
    const struct front spread = {front, shard, cluster->name, user ? views : shard, NULL};
    const struct server *servers = cluster->servers.items;
    for (size_t i = 0; i < cluster->servers.count; i++) {
        if (check_front(&servers[i], database, error) < 0 ||
            read_format(&servers[i], shard, &(int64_t){0}, error) < 0)
            return -1;
    }
    for (size_t i = 0; i < cluster->servers.count; i++) {
        if (migrate(&servers[i], shard, error) < 0 ||
            (user && make_front(&servers[i], &of_user, error) < 0) ||
            make_front(&servers[i], &spread, error) < 0)
            return -1;
    }
    /* This goes from one server to all the others. */
    return server_run(servers, must_strdup("SELECT count() FROM migrations"), &(int64_t){0}, error);
}

char *init_engine(const struct cluster_plan *plan, struct texts *notes, struct error *error)
{
    CLEANUP(cluster_clear) struct cluster cluster;
    if (cluster_open(&cluster, plan, notes, error) < 0)
        return NULL;
    const struct server *first = cluster.servers.items;
    const char *database = engine_database(first->engine);
    if (!cluster.name && plan->user) {
        error_set(error, "a database for one user needs a cluster, if only of one server");
        return NULL;
    }
    if (!cluster.name)
        return migrate(first, database, error) < 0
                   ? NULL
                   : must_format("The database %s is ready at %s.", database, server_name(first));
    AUTO_FREE char *front =
        plan->user ? must_format("%s_of_%s", database, plan->user) : must_strdup(database);
    if (init_cluster(&cluster, database, front, plan->user, error) < 0)
        return NULL;
    return must_format("The database %s is ready on %zu server%s of the cluster %s.", front,
                       cluster.servers.count, plural((int64_t)cluster.servers.count), cluster.name);
}
