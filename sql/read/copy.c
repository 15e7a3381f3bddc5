#include "sql/read/copy.h"

#include <strings.h>
#include <sys/param.h>

#include "sql/read/functions.h"
#include "sql/read/node.h"
#include "sql/read/node_list.h"
#include "sql/read/read_sql.h"
#include "sql/read/unpack.h"

enum origin {
    STATUS, /* from the node's newer file, and tells how complete the run is */
    STATE,  /* from the newer file */
    DETAIL, /* from the whole file */
};

static const struct source {
    const char *table; /* in tables.sql */
    enum origin origin;
    const char *query; /* on a node file; see copy_node_sql */
} sources[] = {
    {"merged_nodes", STATUS, "SELECT * FROM nodes"},
    {"merged_hosts", STATUS, sql_read_node_host},
    {"merged_troubles", STATUS, sql_read_node_troubles},
    {"merged_loss_sums", STATUS,
     "SELECT kind, description, sum(count) AS count, min(rank) AS first, rank_runs(rank) AS ranks"
     " FROM losses GROUP BY kind, description"},
    {"merged_ranks", STATE, "SELECT * FROM node_ranks"},
    {"merged_losses", STATE, "SELECT * FROM losses"},
    {"merged_launchers", STATE, "SELECT * FROM launchers"},
    {"merged_rank_counts", STATE, "SELECT * FROM rank_counts"},
    {"merged_trace_threads", STATE, "SELECT * FROM trace_threads"},
    {"merged_rollup", STATE, "SELECT * FROM rollup"},
    {"merged_rank_samples", STATE, "SELECT * FROM rank_samples"},
    {"merged_sample_rollup", STATE, "SELECT * FROM sample_rollup"},
    {"merged_roles", STATE, "SELECT * FROM roles"},
    {"merged_rank_usage", STATE, "SELECT * FROM rank_usage"},
    {"merged_detailed", DETAIL, "SELECT * FROM ranks WHERE selected(rank)"},
    {"merged_paths", DETAIL, "SELECT * FROM paths WHERE selected(rank)"},
    {"merged_path_counts", DETAIL, "SELECT * FROM path_counts WHERE selected(rank)"},
    {"merged_packed_series", DETAIL, "SELECT * FROM packed_series WHERE selected(rank)"},
    {"merged_function_samples", DETAIL, "SELECT * FROM function_samples WHERE selected(rank)"},
    {"merged_line_samples", DETAIL, "SELECT * FROM line_samples WHERE selected(rank)"},
    {"merged_stack_samples", DETAIL, "SELECT * FROM stack_samples WHERE selected(rank)"},
    {"merged_heap_sites", DETAIL, "SELECT * FROM heap_sites WHERE selected(rank)"},
    {"merged_rank_heap", DETAIL, "SELECT * FROM rank_heap WHERE selected(rank)"},
    {"merged_files", DETAIL, "SELECT * FROM files WHERE selected(rank)"},
    {"merged_lock_waits", DETAIL, "SELECT * FROM lock_waits WHERE selected(rank)"},
    {"merged_omp_threads", DETAIL, "SELECT * FROM omp_threads WHERE selected(rank)"},
    {"merged_sizes", DETAIL, "SELECT * FROM sizes WHERE selected(rank)"},
    {"merged_peers", DETAIL,
     "SELECT * FROM peers"
     " WHERE side = coalesce(:side, side) AND selected(iif(side = 'recv', dst, src))"},
    {"merged_event_sums", STATE, sql_sums_events},
    {"merged_path_events", DETAIL, sql_sums_path_events},
    {"merged_mpi_sums", DETAIL, sql_sums_mpi},
    {"merged_size_sums", DETAIL, sql_sums_sizes},
    {"merged_peer_sums", DETAIL, sql_sums_peers},
    {"merged_node_pairs", DETAIL, sql_sums_node_pairs},
    {"merged_function_sums", DETAIL, sql_sums_functions},
    {"merged_line_sums", DETAIL, sql_sums_lines},
    {"merged_heap_sums", DETAIL, sql_sums_heap},
    {"merged_file_sums", DETAIL, sql_sums_files},
};

/* One pass over the nodes. */
struct pass {
    const struct copy_target *target;
    char *selects[LENGTH(sources)]; /* NULL for a source that is not part of this pass */
    sqlite3_stmt *inserts[LENGTH(sources)];
    bool reads_detail;
    struct texts without_detail, with_old_detail;
    double largest_lag_s;
    bool failed; /* on our side, not in a node file */
    struct error *error;
};

uint64_t copy_table_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if (strcasecmp(name, sources[i].table) == 0)
            return 1UL << i;
    }
    return 0;
}

uint64_t copy_status_tables(void)
{
    uint64_t tables = 0;
    for (size_t i = 0; i < LENGTH(sources); i++)
        tables |= sources[i].origin == STATUS ? 1UL << i : 0;
    return tables;
}

char *copy_node_sql(const char *sql)
{
    return must_format("WITH node_ranks AS (%s), node_peers AS (%s)\n%s", sql_read_node_ranks,
                       sql_read_node_peers, sql);
}

int copy_set_up_node(const struct copy_target *target, sqlite3 *db, struct error *error)
{
    if (functions_add_selected(db, target->scope.ranks, error) < 0 ||
        hosts_add_node_of(&target->hosts, db, error) < 0 || unpack_add_points(db, error) < 0)
        return -1;
    return functions_add_lists(db, error);
}

static int pass_fail(struct pass *pass)
{
    pass->failed = true;
    db_error(pass->target->db, pass->error);
    return error_set(pass->error,
                     "cannot merge the nodes' data in a temporary file: %s (TMPDIR "
                     "names its directory)",
                     pass->error->text);
}

/* The table's own columns decide what is copied. */
static int pass_add_source(struct pass *pass, size_t source)
{
    sqlite3 *db = pass->target->db;
    AUTO_FREE char *all = must_format("SELECT * FROM %s", sources[source].table);
    AUTO_STATEMENT sqlite3_stmt *shape = db_prepare(db, all, pass->error);
    if (!shape)
        return -1;
    AUTO_TEXTS struct texts names = {0};
    for (int i = 0; i < sqlite3_column_count(shape); i++)
        texts_add(&names, "[%s]", sqlite3_column_name(shape, i));
    AUTO_FREE char *columns = texts_join(&names, ",", SIZE_MAX);
    AUTO_FREE char *select = must_format("SELECT %s FROM (%s)", columns, sources[source].query);
    pass->selects[source] = copy_node_sql(select);
    pass->inserts[source] =
        db_prepare_insert(db, sources[source].table, (int)names.count, pass->error);
    pass->reads_detail |= sources[source].origin == DETAIL;
    return pass->inserts[source] ? 0 : -1;
}

static void pass_clear(struct pass *pass)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        free(pass->selects[i]);
        sqlite3_finalize(pass->inserts[i]);
    }
    texts_clear(&pass->without_detail);
    texts_clear(&pass->with_old_detail);
}

static void bind_text(sqlite3_stmt *query, const char *name, const char *text)
{
    int place = sqlite3_bind_parameter_index(query, name);
    if (place > 0)
        sqlite3_bind_text(query, place, text, -1, SQLITE_TRANSIENT);
}

void copy_bind_side(const struct copy_target *target, sqlite3_stmt *query)
{
    bind_text(query, ":side", target->scope.side);
}

static int copy_source(struct pass *pass, size_t source, const struct node *node,
                       struct error *error)
{
    const struct node_file *file = sources[source].origin == DETAIL ? node->detail : node->state;
    sqlite3_stmt *row = db_prepare_kept(file->db, pass->selects[source], error);
    if (!row)
        return node_file_error(file, error);
    copy_bind_side(pass->target, row);
    bind_text(row, ":stem", node->stem);

    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        if (db_insert_row(pass->inserts[source], row) < 0)
            return pass_fail(pass);
    }
    return result == SQLITE_DONE ? 0 : node_file_error(file, error);
}

/* Most of a large run's detail is of no use to a report on a few ranks. */
static bool has_wanted_detail(const struct pass *pass, const struct node *node)
{
    if (!node->detail || !pass->reads_detail || !pass->target->scope.ranks)
        return node->detail != NULL;
    struct error ignored;
    int64_t count;
    sqlite3_stmt *query = db_prepare_kept(
        node->detail->db, "SELECT count(*) FROM process WHERE selected(rank)", &ignored);
    return !query || db_step(query, &count, &ignored, "") < 0 || count > 0;
}

static int copy_sources(struct pass *pass, const struct node *node, struct error *error)
{
    bool has_detail = has_wanted_detail(pass, node);
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if (pass->selects[i] && (has_detail || sources[i].origin != DETAIL) &&
            copy_source(pass, i, node, error) < 0)
            return -1;
    }
    return 0;
}

static int set_up_connection(sqlite3 *db, void *context, struct error *error)
{
    const struct pass *pass = context;
    return copy_set_up_node(pass->target, db, error);
}

static void note_age_of_detail(struct pass *pass, const struct node *node)
{
    if (!node->detail) {
        texts_add(&pass->without_detail, "%s", node->state->node);
    } else if (node->detail != node->state) {
        texts_add(&pass->with_old_detail, "%s", node->state->node);
        pass->largest_lag_s =
            MAX(pass->largest_lag_s, node->state->updated - node->detail->updated);
    }
}

/* A transaction for each node, so that a file that fails half-way leaves no rows. */
static int copy_node(const struct node *node, void *context, struct error *error)
{
    struct pass *pass = context;
    sqlite3 *db = pass->target->db;
    if (pass->failed)
        return 0;
    if (db_run(db, "BEGIN", error) == 0 && copy_sources(pass, node, error) < 0) {
        KEEP_ERRNO;
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
        return pass->failed ? 0 : -1;
    }
    if (db_run(db, "COMMIT", error) < 0)
        pass_fail(pass);
    else
        note_age_of_detail(pass, node);
    return 0;
}

static void describe_detail(struct pass *pass, struct texts *warnings)
{
    if (pass->without_detail.count > 0) {
        AUTO_FREE char *nodes = node_list_text(&pass->without_detail);
        AUTO_FREE char *text =
            must_format("there are only totals from %s, and no detail for this report", nodes);
        texts_add_once(warnings, text);
    }
    if (pass->with_old_detail.count > 0) {
        AUTO_FREE char *nodes = node_list_text(&pass->with_old_detail);
        AUTO_FREE char *text = must_format("the detail from %s is up to %.1f s older than the "
                                           "totals",
                                           nodes, pass->largest_lag_s);
        texts_add_once(warnings, text);
    }
}

int copy_tables(struct copy_target *target, uint64_t tables, struct error *error)
{
    CLEANUP(pass_clear) struct pass pass = {.target = target, .error = error};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if ((tables & (1UL << i)) && pass_add_source(&pass, i) < 0)
            return -1;
    }
    if (node_read_all_with(target->directory, set_up_connection, copy_node, &pass,
                           target->warnings) == 0)
        return error_set(error, "nothing in %s can be read", target->directory);
    texts_clear(&target->detail_warnings);
    describe_detail(&pass, &target->detail_warnings);
    if (pass.reads_detail)
        texts_merge(target->warnings, &target->detail_warnings);
    if (pass.failed)
        return -1;
    return tables & copy_status_tables() ? hosts_read(&target->hosts, target->db, error) : 0;
}
