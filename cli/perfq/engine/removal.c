#include "cli/perfq/engine/removal.h"

#include <inttypes.h>
#include <sys/param.h>

#include "cli/perfq/engine/cluster.h"
#include "cli/perfq/engine/receipts.h"
#include "cli/perfq/render/cell.h"

#define IDS_AT_A_TIME 4000 /* within the engine's limits on a statement */

struct removal {
    struct cluster cluster;
    struct engine *engine; /* the first server's */
    char *holder;          /* the database that has the rows, quoted */
    struct ids ids;        /* of the rows that are to go from one table */
    int64_t rows;
};

static void removal_clear(struct removal *removal)
{
    cluster_clear(&removal->cluster);
    free(removal->holder);
    ids_clear(&removal->ids);
}

static int begin(struct removal *removal, const struct cluster_plan *plan, struct error *error)
{
    AUTO_TEXTS struct texts notes = {0}; /* are about tables that are yet to be made */
    if (cluster_open(&removal->cluster, plan, &notes, error) < 0)
        return -1;
    removal->engine = removal->cluster.servers.items[0].engine;
    AUTO_FREE char *holder = must_format("%s%s", engine_database(removal->engine),
                                         removal->cluster.name ? CLUSTER_SHARD_SUFFIX : "");
    removal->holder = wire_quote(holder, '`');
    return engine_check(removal->engine, error);
}

static int remove_rows(struct removal *removal, const char *table, const char *column,
                       struct error *error)
{
    const struct ids *ids = &removal->ids;
    for (size_t first = 0; first < ids->count; first += IDS_AT_A_TIME) {
        AUTO_TEXTS struct texts numbers = {0};
        for (size_t i = first; i < MIN(first + IDS_AT_A_TIME, ids->count); i++)
            texts_add(&numbers, "%" PRIu64, ids->items[i]);
        AUTO_FREE char *list = texts_join(&numbers, ", ", SIZE_MAX);
        for (size_t i = 0; i < removal->cluster.servers.count; i++) {
            char *sql = must_format("ALTER TABLE %s.%s DELETE WHERE %s IN (%s)", removal->holder,
                                    table, column, list);
            if (server_run(&removal->cluster.servers.items[i], sql, NULL, error) < 0)
                return -1;
        }
    }
    return 0;
}

/* A query sees one replica of each shard, and another may name other uploads. */
static int refuse_replicas(const struct removal *removal, struct error *error)
{
    if (!removal->cluster.name)
        return 0;
    AUTO_FREE char *name = wire_quote(removal->cluster.name, '\'');
    AUTO_FREE char *sql = must_format(
        "SELECT count() FROM system.clusters WHERE cluster = %s AND replica_num > 1", name);
    int64_t replicas;
    if (engine_number(removal->engine, sql, &replicas, error) < 0)
        return -1;
    if (replicas > 0)
        return error_set(error,
                         "the cluster %s has replicas, so --prune cannot tell what is in use",
                         removal->cluster.name);
    return 0;
}

static int take_upload(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct removal *removal = context;
    *array_push(&removal->ids) = (uint64_t)row[0].integer;
    removal->rows += row[1].integer;
    return 0;
}

char *removal_prune(const struct cluster_plan *plan, double latest, struct error *error)
{
    CLEANUP(removal_clear) struct removal removal = {0};
    /* The rows of a lost run are of use again if its shard is restored. */
    if (begin(&removal, plan, error) < 0 || refuse_replicas(&removal, error) < 0 ||
        receipts_check(removal.engine, "1 = 1", error) < 0)
        return NULL;
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        AUTO_FREE char *sql =
            must_format("SELECT upload, count() FROM %s WHERE bitShiftRight(upload, 32) <= %.3f"
                        " AND upload GLOBAL NOT IN (SELECT upload FROM runs FINAL) GROUP BY upload",
                        kept_tables[i].name, MAX(latest, 0));
        removal.ids.count = 0;
        if (engine_select(removal.engine, sql, "ii", take_upload, &removal, error) < 0 ||
            remove_rows(&removal, kept_tables[i].name, "upload", error) < 0)
            return NULL;
    }
    return must_format("Removing %" PRId64 " row%s of killed and replaced pushes from %s.",
                       removal.rows, plural(removal.rows), engine_url(removal.engine));
}

char *removal_forget_lost(const struct cluster_plan *plan, struct error *error)
{
    CLEANUP(removal_clear) struct removal removal = {0};
    if (begin(&removal, plan, error) < 0 ||
        receipts_find_lost(removal.engine, "1 = 1", &removal.ids, error) < 0 ||
        remove_rows(&removal, "receipts", "id", error) < 0)
        return NULL;
    return must_format("Forgetting %zu lost run%s in %s.", removal.ids.count,
                       plural((int64_t)removal.ids.count), engine_url(removal.engine));
}
