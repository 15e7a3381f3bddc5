#include "cli/perfq/engine/cluster.h"

#include <string.h>
#include <strings.h>

#define PREFERRED "perfd"

/* The server's clusters, without the samples in ClickHouse's packages, which lead back to itself.
 */
#define OWN_CLUSTERS                                                           \
    "SELECT cluster FROM system.clusters GROUP BY cluster"                     \
    " HAVING max(is_local) = 1 AND (count() > 1 OR cluster = '" PREFERRED "')" \
    " AND NOT (cluster LIKE 'test%' AND min(port IN (1, 9000)"                 \
    " AND (host_name = 'localhost' OR host_name LIKE '127.%')) = 1)"

const char *server_name(const struct server *server)
{
    return server->engine ? engine_url(server->engine) : native_name(server->native);
}

int server_use(const struct server *server, const char *database, struct error *error)
{
    AUTO_FREE char *name = wire_quote(database, '`');
    if (server->native)
        return server_run(server, must_format("USE %s", name), NULL, error);
    engine_use(server->engine, database);
    return 0;
}

int server_run(const struct server *server, char *sql, int64_t *number, struct error *error)
{
    AUTO_FREE char *owned = sql;
    if (server->native)
        return native_run(server->native, owned, number ? number : &(int64_t){0}, error);
    return number ? engine_number(server->engine, owned, number, error)
                  : engine_run(server->engine, owned, error);
}

static int add_named_servers(struct cluster *cluster, const struct cluster_plan *plan,
                             struct error *error)
{
    /* A comma in a password must not make a URL of what stands before it. */
    bool splits = plan->urls && !strpbrk(plan->urls, "@?#");
    AUTO_FREE char *list = plan->urls ? must_strdup(plan->urls) : NULL;
    char *rest = list;
    do {
        const char *url = strsep(&rest, splits ? "," : "");
        struct engine *engine = engine_create(url, plan->credentials, error);
        if (!engine)
            return -1;
        engine_use(engine, "system");
        array_push(&cluster->servers)->engine = engine;
    } while (rest);
    return 0;
}

static int take_text(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    texts_add(context, "%s", row[0].text);
    return 0;
}

/* One with replicas may leave the copying of rows to the tables, and perfd's do not copy. */
static int find_cluster(struct cluster *cluster, struct engine *first, struct texts *notes,
                        struct error *error)
{
    AUTO_TEXTS struct texts own = {0};
    AUTO_TEXTS struct texts plain = {0};
    if (engine_select(first, OWN_CLUSTERS " ORDER BY cluster", "t", take_text, &own, error) < 0 ||
        engine_select(first, OWN_CLUSTERS " AND max(replica_num) = 1", "t", take_text, &plain,
                      error) < 0)
        return -1;
    AUTO_FREE char *names = texts_join(&own, ", ", SIZE_MAX);
    if (texts_contain(&plain, PREFERRED) || plain.count == 1)
        cluster->name = must_strdup(plain.count == 1 ? plain.items[0] : PREFERRED);
    else if (own.count > 0)
        texts_add(notes,
                  "this server keeps all runs itself, since %s (%s); to spread them, drop the "
                  "database and name one with --cluster",
                  plain.count > 0 ? "it is in several clusters" : "its clusters have replicas",
                  names);
    return 0;
}

/* Tables that are there already have settled it. */
static int choose_cluster(struct cluster *cluster, const struct cluster_plan *plan,
                          struct texts *notes, struct error *error)
{
    struct engine *first = cluster->servers.items[0].engine;
    AUTO_FREE char *database = wire_quote(engine_database(first), '\'');
    AUTO_FREE char *sql =
        must_format("SELECT extract(engine_full, '^Distributed[(].([^,]*).,') FROM system.tables"
                    " WHERE database = %s AND name = 'runs'",
                    database);
    AUTO_TEXTS struct texts made = {0};
    if (engine_select(first, sql, "t", take_text, &made, error) < 0)
        return -1;
    const char *name = made.count > 0 ? made.items[0] : plan->cluster;
    name = name && !*name ? CLUSTER_NONE : name;
    if (name && plan->cluster && strcmp(plan->cluster, name) != 0)
        return error_set(error, "the database %s at %s was made with --cluster %s",
                         engine_database(first), engine_url(first), name);
    if (!name)
        return find_cluster(cluster, first, notes, error);
    cluster->name = strcmp(name, CLUSTER_NONE) == 0 ? NULL : must_strdup(name);
    return 0;
}

static int add_other_server(const struct wire_value *row, void *context, struct error *error)
{
    struct cluster *cluster = context;
    const struct engine *first = cluster->servers.items[0].engine;
    struct native *native = NULL;
    if (strncasecmp(engine_url(first), "https:", strlen("https:")) == 0)
        error_set(error, "%s would be reached without TLS", row[0].text);
    else
        native = native_open(row[0].text, (int)row[1].integer, engine_account(first), error);
    if (!native)
        return error_set(error,
                         "%s; it is in the cluster %s, so give --engine the URL of each server, "
                         "parted by commas, or use --cluster " CLUSTER_NONE,
                         error->text, cluster->name);
    array_push(&cluster->servers)->native = native;
    return 0;
}

int cluster_open(struct cluster *cluster, const struct cluster_plan *plan, struct texts *notes,
                 struct error *error)
{
    *cluster = (struct cluster){0};
    if (add_named_servers(cluster, plan, error) < 0 ||
        choose_cluster(cluster, plan, notes, error) < 0)
        return -1;
    size_t named = cluster->servers.count;
    if (!cluster->name)
        return named == 1 ? 0 : error_set(error, "several URLs need a cluster (see: --cluster)");

    struct engine *first = cluster->servers.items[0].engine;
    AUTO_FREE char *name = wire_quote(cluster->name, '\'');
    AUTO_FREE char *members = must_format("FROM system.clusters WHERE cluster = %s", name);
    AUTO_FREE char *count = must_format("SELECT count() %s", members);
    AUTO_FREE char *others =
        must_format("SELECT host_name, toInt32(port) %s AND is_local = 0", members);
    int64_t size;
    if (engine_number(first, count, &size, error) < 0)
        return -1;
    if (size == 0)
        return error_set(error, "the engine at %s has no cluster %s in its remote_servers",
                         engine_url(first), cluster->name);
    if (named == 1)
        return engine_select(first, others, "tw", add_other_server, cluster, error);
    if (named < (size_t)size)
        return error_set(error, "the cluster %s has %zu servers, and --engine names %zu",
                         cluster->name, (size_t)size, named);
    return 0;
}

void cluster_clear(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->servers.count; i++) {
        engine_destroy(cluster->servers.items[i].engine);
        native_close(cluster->servers.items[i].native);
    }
    free(cluster->servers.items);
    free(cluster->name);
}
